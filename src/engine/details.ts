import { unlessUsersFault } from '../errors.ts';
import type { Module } from '../modules/contract.ts';
import type { Task } from '../playbook/model.ts';
import { argumentsOf } from '../playbook/task-parser.ts';
import { type Data, type DataMap, positionOf, subset } from '../values/data.ts';
import { getTraced, joinMaps, tracedMap, traceEntries } from '../values/origin.ts';
import type { PlainObject } from '../values/plain.ts';
import type { Dict } from '../values/value.ts';
import type { RunEvent, TaskInfo } from './events.ts';
import type { HostTask } from './item.ts';
import { Keywords } from './keyword-values.ts';
import { maskEvent, maskTaskName, reportFor } from './masking.ts';
import type { Outcome } from './outcome.ts';
import type { PlayBatch } from './play-batch.ts';
import { hostPatterns } from './play-options.ts';
import type { Run } from './run.ts';
import type { ModuleCall } from './run-module.ts';
import { maskWritten } from './secrecy/written.ts';
import { taskName } from './task.ts';
import { describeTask, pathOf, uuidOf } from './task-description.ts';
import type { Variables } from './variables.ts';

/** What only callback plugins are told. A description comes before the first event that needs it. */
export type Detail =
  | RunEvent
  | {
      readonly type: 'play-description' | 'task-description' | 'host-description' | 'notified';
      readonly fields: PlainObject;
    };

/** The key under which Ansible keeps free-form text. */
const RAW = '_raw_params';
const VIEWS = new Set(['hostvars', 'vars', 'groups']);

/** Tells callback plugins what the events leave out. A run without any has none. All that it tells is masked. */
export class Details {
  private readonly batches = new Map<string, PlayBatch>();
  /** By host, the handlers that are due and have been told of. */
  private readonly told = new Map<string, Set<Task>>();

  constructor(
    private readonly run: Run,
    private readonly listener: (detail: Detail) => void,
  ) {}

  /** For an event that Ansible has and deployctl's own output has not. */
  emit(event: RunEvent): void {
    this.listener(maskEvent(event, this.run.setup.secrets, false));
  }

  async describePlay(batch: PlayBatch): Promise<void> {
    const { play } = batch;
    const { secrets, files } = this.run.setup;
    const uuid = uuidOf(play);
    this.batches.set(uuid, batch);
    this.told.clear();
    const pattern = (await hostPatterns(this.run, play)).map((each) => secrets.maskName(each));
    const fields = { uuid, pattern, path: pathOf(positionOf(play.written)), files: files.loadedPaths };
    this.listener({ type: 'play-description', fields });
  }

  async describeTask({ batch, task, info, action }: Omit<HostTask, 'host'>, variables: Variables): Promise<void> {
    const { secrets, settings } = this.run.setup;
    const inherited = Keywords.inherited(task.inherited, variables);
    // Rendering may run lookups, so a template is left to the hosts, and counts as asking for secrecy until then.
    const plain = async (keyword: string): Promise<boolean | undefined> =>
      typeof task.inherited.keywords.get(keyword)?.data === 'object'
        ? undefined
        : inherited.flag(keyword).catch(unlessUsersFault);
    const noLog = (await plain('no_log')) ?? (inherited.has('no_log') || settings.noLog);
    const keywords = {
      no_log: noLog,
      ignore_errors: await plain('ignore_errors'),
      run_once: await plain('run_once'),
      check_mode: (await plain('check_mode')) ?? this.run.setup.mode !== 'run',
      diff: (await plain('diff')) ?? settings.diffAlways,
    };
    const name = maskTaskName(info, secrets);
    const fields = {
      ...describeTask(task, { play: batch.play, name, module: action?.module.name, keywords }),
      id: info.id,
      handler: info.handler,
      control: task.control,
      args: noLog ? {} : this.shownArguments(task, action?.written.named ?? controlArguments(task), action?.module),
    };
    this.listener({ type: 'task-description', fields });
  }

  /** The arguments that the host's next result was made with. */
  describeCall({ task, info, host, action }: HostTask, call: ModuleCall, { noLog }: Outcome): void {
    const unrendered = subset(action?.written.named ?? new Map(), (key) =>
      Boolean(call.module.unrendered?.includes(String(key))),
    );
    const args = noLog ? {} : this.shownArguments(task, joinMaps<Data>(call.args, unrendered), call.module);
    this.listener({ type: 'host-description', fields: { id: info.id, host, args } });
  }

  /** As Ansible does, it tells of notifications when handlers are about to run. */
  async tellNotified({ handlers, play }: PlayBatch, hosts: readonly string[]): Promise<void> {
    for (const host of hosts) {
      const due = await handlers.due(host);
      const known = this.told.get(host);
      this.told.set(host, new Set(due));
      for (const handler of due.filter((each) => !known?.has(each))) {
        const name = maskTaskName({ name: taskName(handler), action: handler.action }, this.run.setup.secrets);
        const task = describeTask(handler, { play, name, module: undefined });
        this.listener({ type: 'notified', fields: { host, task: { ...task, handler: true } } });
      }
    }
  }

  /** An include that is about to be loaded has a result in Ansible. */
  async tellInclusion(task: TaskInfo, host: string, outcome: Outcome): Promise<void> {
    const report = await reportFor(outcome);
    this.emit({ type: 'task-result', task, host, looped: outcome.looped, forgiven: undefined, ...report });
  }

  /** What the user has written for a play, or for one of its hosts, unrendered. Without a play, the extra variables. */
  async variables(playUuid: string, host: string | undefined): Promise<Dict> {
    const { variables, setup } = this.run;
    const batch = this.batches.get(playUuid);
    if (!batch)
      return maskWritten(tracedMap(setup.extraVariables.flatMap(({ values }) => traceEntries(values))), setup.secrets);
    const { play } = batch;
    const { scope } =
      host !== undefined
        ? await variables.forTask(batch, play.inherited, host)
        : await variables.forPlay(play, play.publicRoles);
    const written = [...scope.names()].flatMap((name) => {
      const layer = VIEWS.has(name) ? undefined : scope.definitions(name).find(({ learnt }) => !learnt);
      return layer ? [[name, getTraced(layer.values, name) ?? null] as const] : [];
    });
    return maskWritten(tracedMap(written), setup.secrets);
  }

  private shownArguments(task: Task, values: DataMap, module: Module | undefined): Dict {
    const masked = maskWritten(values, this.run.setup.secrets, module);
    const raw = task.arguments.every(({ data }) => data instanceof Map) ? undefined : module?.freeForm;
    return new Map([...masked].map(([key, value]) => [key === raw ? RAW : key, value]));
  }
}

function controlArguments(task: Task): DataMap {
  return task.action.includes('{{') ? new Map<string, Data>() : argumentsOf(task, { freeForm: RAW }).named;
}
