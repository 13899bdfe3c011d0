import { firstFalse } from '../engine/keyword-values.ts';
import { PlayBatch } from '../engine/play-batch.ts';
import { playOptions } from '../engine/play-options.ts';
import { Roster } from '../engine/roster.ts';
import { Run } from '../engine/run.ts';
import type { RenderWatcher } from '../engine/variables.ts';
import { Findings, ParseError, UserError, unlessUsersFault } from '../errors.ts';
import { type Playbook, tasksOf } from '../playbook/model.ts';
import { mayIncludePlugins } from './plugin-places.ts';
import { distinctReasons, type Reason, type Subject } from './reasons.ts';
import type { Route, SurveyedTask } from './survey.ts';

const PYTHON_SUBJECTS: readonly Subject[] = ['module', 'filter', 'test', 'lookup'];

const WITHOUT_EFFECTS: RenderWatcher = {
  access(kind) {
    if (kind !== 'read') throw new UserError('Only the run may do this.');
  },
  holdWarning: () => true,
};

/** Whether conditions keep every host from the task, or only the run can tell. */
async function mayBeAvoided(run: Run, { play, hosts, tasks }: Route): Promise<boolean> {
  try {
    const batch = new PlayBatch(run, play, await playOptions(run, play), hosts, hosts, new Roster());
    for (const host of hosts) {
      let isKept = false;
      for (const { inherited } of tasks) {
        const variables = (await run.variables.forTask(batch, inherited, host)).watchedBy(WITHOUT_EFFECTS);
        isKept ||= (await firstFalse(inherited.when, variables)) !== undefined;
      }
      if (!isKept) return false;
    }
    return true;
  } catch (error) {
    // A condition on facts or results may be the very guard that keeps the run from a plugin which cannot load.
    return unlessUsersFault(error) ?? true;
  }
}

/** A run of its own, so that the plugins of roles that are never included reach no task. */
async function onOwnRun<T>(run: Run, work: (own: Run) => Promise<T>): Promise<T | undefined> {
  const own = new Run({ ...run.setup, step: false, listener() {} }, { isSurvey: true });
  try {
    return await work(own);
  } catch (error) {
    // The run tells of this mistake itself, if it comes to it.
    return unlessUsersFault(error);
  } finally {
    await own.close();
  }
}

interface Lacks {
  readonly certain: Reason[];
  readonly possible: Reason[];
}

async function lacksOf(run: Run, tasks: readonly SurveyedTask[]): Promise<Lacks> {
  const lacks: Lacks = { certain: [], possible: [] };
  for (const { reasons, routes } of tasks) {
    const blocked = reasons.filter(({ consequence }) => consequence === 'blocked');
    const ofPlugins = blocked.filter(({ refusesPlugin }) => refusesPlugin);
    let isDue = false;
    for (const route of ofPlugins.length > 0 ? routes : []) isDue ||= !(await mayBeAvoided(run, route));
    (isDue ? lacks.certain : lacks.possible).push(...ofPlugins);
    if (!run.setup.ansible) lacks.possible.push(...blocked.filter(({ subject }) => PYTHON_SUBJECTS.includes(subject)));
  }
  return lacks;
}

async function surveyLacks(run: Run, names: readonly string[], readsTemplates: boolean): Promise<Lacks | undefined> {
  const { surveyPlaybooks } = await import('./survey.ts');
  const lacks = await onOwnRun(run, async (own) => {
    const { tasks } = await surveyPlaybooks(own, names, { readsTemplates });
    // Templates take long to read, and tell nothing new while every plugin's file loads.
    const needsTemplates = !readsTemplates && (await own.plugins.python.hasFaultyFile());
    return needsTemplates ? 'unread' : lacksOf(own, tasks);
  });
  return lacks === 'unread' ? surveyLacks(run, names, true) : lacks;
}

/** One plugin may be used in hundreds of places. */
function firstOfEach(reasons: readonly Reason[]): Reason[] {
  return reasons.filter((reason) => reasons.find(({ message }) => message === reason.message) === reason);
}

function hasIncludes(playbooks: readonly Playbook[]): boolean {
  const steps = playbooks.flatMap(({ plays }) => plays).flatMap((play) => [...play.sections.flat(), ...play.handlers]);
  return [...tasksOf(steps)].some(({ control }) => control === 'include_tasks' || control === 'include_role');
}

/**
 * Looks into included files, variables and template files. A plugin that cannot run is refused if the way to its task is
 * known and open. Other plugins, and with no Ansible installed the modules that are lacking, earn a warning.
 */
export async function checkIncludedContent(run: Run, playbooks: readonly Playbook[]): Promise<void> {
  const { python } = run.plugins;
  const readsTemplates = (await python.lacksAnsible()) || (await python.hasFaultyFile());
  if (!readsTemplates && !(hasIncludes(playbooks) && (!run.setup.ansible || mayIncludePlugins(run)))) return;
  const names = playbooks.map(({ name }) => name);
  const { certain = [], possible = [] } = (await surveyLacks(run, names, readsTemplates)) ?? {};
  const [first, ...others] = firstOfEach(certain).map((reason) => new ParseError(reason.message, reason));
  if (first) throw others.length > 0 ? new Findings([first, ...others]) : first;
  for (const { message, position } of distinctReasons(possible))
    run.events.warn(`A task will fail if the run comes to this: ${message}`, position);
}
