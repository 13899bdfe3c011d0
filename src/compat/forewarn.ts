import { Run } from '../engine/run.ts';
import { UserError } from '../errors.ts';
import { type Playbook, tasksOf } from '../playbook/model.ts';
import { distinctReasons, type Reason, type Subject } from './reasons.ts';

const PYTHON_SUBJECTS: readonly Subject[] = ['module', 'filter', 'test', 'lookup'];

async function taskReasons(run: Run, names: readonly string[]): Promise<Reason[]> {
  const { surveyPlaybooks } = await import('./survey.ts');
  // A run of its own, so that the plugins of roles that are never included reach no task.
  const own = new Run({ ...run.setup, step: false, listener() {} });
  try {
    const { tasks } = await surveyPlaybooks(own, names, { readsTemplates: await run.plugins.python.lacksAnsible() });
    return tasks.flatMap(({ reasons }) => reasons);
  } catch (error) {
    // The run tells of this mistake itself, if it comes to it.
    if (error instanceof UserError) return [];
    throw error;
  } finally {
    await own.close();
  }
}

function hasIncludes(playbooks: readonly Playbook[]): boolean {
  const steps = playbooks.flatMap(({ plays }) => plays).flatMap((play) => [...play.sections.flat(), ...play.handlers]);
  return [...tasksOf(steps)].some(({ control }) => control === 'include_tasks' || control === 'include_role');
}

/**
 * With no Ansible installed, names the modules and plugins that included files, variables and template files lack.
 * These are warnings, since a run may never come to them.
 */
export async function warnOfMissingContent(run: Run, playbooks: readonly Playbook[]): Promise<void> {
  if (run.setup.ansible || !(hasIncludes(playbooks) || (await run.plugins.python.lacksAnsible()))) return;
  const names = playbooks.map(({ name }) => name);
  for (const { consequence, subject, message, position } of distinctReasons(await taskReasons(run, names))) {
    if (consequence !== 'blocked' || !PYTHON_SUBJECTS.includes(subject)) continue;
    run.events.warn(`A task will fail if the run comes to this: ${message}`, position);
  }
}
