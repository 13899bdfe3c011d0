import { basename, dirname, resolve } from 'node:path';
import { statPathSync } from '../controller/blocking.ts';
import { becomeMethod, connectionKind } from '../engine/connection-settings.ts';
import { checkStrategy } from '../engine/play-options.ts';
import { flatMapInOrder } from '../engine/promises.ts';
import type { Run } from '../engine/run.ts';
import { TaskSelector } from '../engine/selection.ts';
import { taskName } from '../engine/task.ts';
import type { Position, UserError } from '../errors.ts';
import type { Reader } from '../journal/readers.ts';
import { entriesAt } from '../playbook/keywords.ts';
import { type Contributions, type Play, type Step, type Task, tasksOf } from '../playbook/model.ts';
import { loadPlaybook } from '../playbook/play-loader.ts';
import { fingerprint } from '../playbook/written-text.ts';
import { type DataMap, positionOf } from '../values/data.ts';
import { findVariableFiles } from '../vars/files.ts';
import { hostsOf, PlayDefinitions } from './definitions.ts';
import { forksDifferences } from './differences.ts';
import { follow, type Target, targetsOf } from './includes.ts';
import { distinctReasons, keyOf, type Reason, reasonFor, refusals, unknowable } from './reasons.ts';
import { filesAt, type Site } from './site.ts';
import { surveyCall, surveyTemplates, type WrittenCall } from './tasks.ts';
import { TemplateSurvey } from './templates.ts';

export type Verdict = 'native' | 'python' | 'blocked';

/** A way to a task on which the target of every include is known. */
export interface Route {
  readonly play: Play;
  readonly hosts: readonly string[];
  /** The includes, outermost first, and then the task. */
  readonly tasks: readonly Task[];
}

export interface SurveyedTask {
  readonly name: string;
  readonly action: string;
  readonly position: Position | undefined;
  readonly verdict: Verdict;
  readonly reasons: readonly Reason[];
  readonly routes: readonly Route[];
}

export interface Survey {
  /** Each task once, however often it is used. */
  readonly tasks: readonly SurveyedTask[];
  /** What concerns no one task: mistakes in playbooks, and variables that no task was seen to use. */
  readonly general: readonly Reason[];
}

export interface SurveyOptions {
  /** Without this, only modules and includes are judged, which takes a fraction of the time. */
  readonly readsTemplates: boolean;
  /** Hears of each use of a task, in the order of the playbooks. */
  onTask?(reader: Reader): void;
}

function verdictOf(reasons: readonly Reason[]): Verdict {
  const worst = (['blocked', 'python'] as const).find((wanted) =>
    reasons.some(({ consequence }) => consequence === wanted),
  );
  return worst ?? 'native';
}

const CONNECTION_VARIABLES = { ansible_connection: connectionKind, ansible_become_method: becomeMethod };

interface PlayWalk {
  readonly play: Play;
  readonly hosts: readonly string[];
  readonly contributions: Contributions;
  readonly definitions: PlayDefinitions;
  /** Whether each include that was met led anywhere. Each is followed once, which also ends recursion. */
  readonly followed: Map<string, boolean>;
  /** The includes that led here, unless the target of one was a guess. */
  readonly through: readonly Task[] | undefined;
}

class Surveyor {
  private readonly tasks = new Map<
    DataMap,
    { readonly task: Task; readonly reasons: Reason[]; readonly routes: Route[] }
  >();
  private readonly general: Reason[] = [];
  private readonly variables = new Set<DataMap>();
  private readonly included = new Set<DataMap>();
  private readonly templates: TemplateSurvey;
  private readonly selector: TaskSelector;

  constructor(
    private readonly run: Run,
    private readonly options: SurveyOptions,
  ) {
    this.templates = new TemplateSurvey(run);
    this.selector = new TaskSelector(run.setup);
  }

  async survey(names: readonly string[]): Promise<Survey> {
    const { run } = this;
    const findings: UserError[] = [];
    for (const name of names) run.plugins.addHome(dirname(resolve(name)));
    const plays = await flatMapInOrder(names, async (name) => (await loadPlaybook(name, run.loading, findings)).plays);
    this.general.push(...findings.map((finding) => reasonFor(finding, 'playbook')));
    this.general.push(...(await refusals('playbook', undefined, () => connectionKind(run.settings.transport))));
    for (const play of plays) run.plugins.addRoles(play.sections.flat());
    await run.plugins.addVarsPlugins();
    this.general.push(...(await refusals('playbook', undefined, () => run.variables.checkFactCache())));
    for (const play of plays) await this.play(play);
    const tasks = [...this.tasks.values()].map(({ task, reasons, routes }) => ({
      routes,
      name: taskName(task),
      action: task.action,
      position: task.position,
      verdict: verdictOf(reasons),
      reasons: distinctReasons(reasons),
    }));
    const remaining = this.options.readsTemplates ? await this.remainingVariables(tasks) : [];
    return { tasks, general: distinctReasons([...this.general, ...remaining]) };
  }

  private async play(play: Play): Promise<void> {
    const contributions = { handlers: [...play.handlers], roles: [...play.roles], publicRoles: [...play.publicRoles] };
    const hosts = await hostsOf(this.run, play);
    for (const host of hosts.length > 0 ? hosts : ['']) await this.run.inventory.loadLayers(host, [play.folder]);
    const definitions = new PlayDefinitions(this.run, play, hosts, contributions.publicRoles, this.included);
    const walk = { play, hosts, contributions, definitions, followed: new Map(), through: [] };
    this.general.push(
      ...(await refusals('playbook', undefined, () => checkStrategy(play, this.run.settings.strategy))),
    );
    this.general.push(...forksDifferences(this.run, play, hosts));
    await this.readVariableFiles(walk);
    await this.steps(walk, play.sections.flat(), true);
    // Included roles add to the handlers meanwhile.
    for (const handler of contributions.handlers) await this.task(walk, handler, false);
    for (const values of definitions.seen) this.variables.add(values);
  }

  private async readVariableFiles(walk: PlayWalk): Promise<void> {
    const site = this.siteOf(walk, walk.play.gatherFacts);
    for (const { data, position } of entriesAt(walk.play.written, 'vars_files')) {
      const paths = await flatMapInOrder([data].flat(), (name) => filesAt(site, 'vars', name));
      if (paths.length === 0) {
        this.general.push(unknowable('include', 'The variable file was not found, or its name is computed.', position));
      }
      const read = async (path: string): Promise<void> => {
        for (const values of await this.run.setup.files.loadVariableSets(path))
          walk.definitions.addVariableFile(values, typeof data === 'string');
      };
      const refused = await flatMapInOrder(paths, (path) => refusals('playbook', position, () => read(path)));
      if (typeof data === 'string') this.general.push(...refused);
    }
  }

  private siteOf({ play, contributions, definitions }: PlayWalk, task: Task): Site {
    return { run: this.run, play, task, contributions, definitions: definitions.at(task.inherited) };
  }

  private async steps(walk: PlayWalk, steps: readonly Step[], selects: boolean): Promise<void> {
    this.run.plugins.addRoles(steps);
    for (const task of tasksOf(steps)) {
      if (!selects || (await this.selector.selects(task))) await this.task(walk, task, selects);
    }
  }

  private async task(walk: PlayWalk, task: Task, selects: boolean): Promise<void> {
    const entry = this.tasks.get(task.written) ?? { task, reasons: [], routes: [] };
    if (walk.through) entry.routes.push({ play: walk.play, hosts: walk.hosts, tasks: [...walk.through, task] });
    this.tasks.set(task.written, entry);
    const site = this.siteOf(walk, task);
    const { call, reasons } = await surveyCall(site);
    const templates = this.options.readsTemplates ? await surveyTemplates(site, call, this.templates) : undefined;
    entry.reasons.push(...reasons, ...(templates?.reasons ?? []));
    this.options.onTask?.({ task, isHandler: !selects, hosts: walk.hosts, readings: templates?.needs ?? [] });
    if (call?.module.name === 'ansible.builtin.include_vars')
      entry.reasons.push(...(await this.includeVariables(site, call)));
    if (task.control && task.control !== 'meta') entry.reasons.push(...(await this.include(walk, site, selects)));
  }

  private async includeVariables(site: Site, { named }: WrittenCall): Promise<Reason[]> {
    const source = named.get('file') ?? named.get('dir');
    const paths = await flatMapInOrder(await filesAt(site, 'vars', source), async (path) =>
      statPathSync(path)?.isDirectory() ? findVariableFiles(dirname(path), basename(path)) : [path],
    );
    const name = named.get('name');
    const read = async (path: string): Promise<void> => {
      const values = await this.run.setup.files.loadVariables(path);
      this.included.add(typeof name === 'string' ? new Map([[name, values]]) : values);
    };
    const refused = await flatMapInOrder(paths, (path) => refusals('include', site.task.position, () => read(path)));
    return typeof source === 'string' ? refused : [];
  }

  private async include(walk: PlayWalk, site: Site, selects: boolean): Promise<Reason[]> {
    const { run } = this;
    const { position, surroundings } = site.task;
    let targets: Target[] = [];
    const reasons = await refusals('include', position, async () => {
      targets = await targetsOf(site);
    });
    let leadsOn = reasons.length > 0;
    for (const target of targets) {
      const tags = [...new Set(surroundings.tags)].sort();
      const through = walk.through && target.isKnown ? [...walk.through, site.task] : undefined;
      const key = [position?.file, position?.line, fingerprint([target.args, tags])].join(' ');
      if (!walk.followed.has(key)) {
        const followed = await follow(site, target);
        walk.followed.set(key, followed !== undefined);
        reasons.push(...(followed?.reasons ?? []));
        run.plugins.addRoles(followed?.steps ?? []);
        reasons.push(...(await refusals('include', position, () => run.plugins.addVarsPlugins())));
        await this.steps({ ...walk, through }, followed?.steps ?? [], selects);
      }
      leadsOn ||= walk.followed.get(key) === true;
    }
    return leadsOn
      ? reasons
      : [unknowable('include', 'What this includes is computed, and was not followed.', position)];
  }

  /** A variable may be reached in ways that cannot be seen, as through `hostvars`. A fault in it harms only then. */
  private async remainingVariables(tasks: readonly SurveyedTask[]): Promise<Reason[]> {
    const told = new Set(tasks.flatMap(({ reasons }) => reasons.map(keyOf)));
    return flatMapInOrder(new Set([...this.variables, ...this.included]), async (values) => {
      const connections = await flatMapInOrder(Object.entries(CONNECTION_VARIABLES), async ([name, check]) => {
        const data = values.get(name);
        return typeof data === 'string' ? refusals('playbook', positionOf(values, name), () => check(data)) : [];
      });
      const unused = (await flatMapInOrder(values.values(), (data) => this.templates.ofData(data)))
        .flatMap(({ reasons }) => reasons)
        .filter((reason) => !told.has(keyOf(reason)))
        .map((reason): Reason => {
          const message = `In a variable that no task was seen to use: ${reason.message}`;
          return { ...reason, message, consequence: reason.consequence === 'blocked' ? 'unknown' : reason.consequence };
        });
      return [...connections, ...unused];
    });
  }
}

/** Judges every task that the playbooks may come to, without connecting. It uses up `run`, which cannot be played after. */
export function surveyPlaybooks(run: Run, names: readonly string[], options: SurveyOptions): Promise<Survey> {
  return new Surveyor(run, options).survey(names);
}
