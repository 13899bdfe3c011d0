import { locate } from '../errors.ts';
import type { Host } from '../host/contract.ts';
import { createHost } from '../host/host.ts';
import type { ConnectionDetails, ModuleContext } from '../modules/contract.ts';
import { entriesAt } from '../playbook/keywords.ts';
import type { Play, Task, Written } from '../playbook/model.ts';
import type { ConnectionPool } from '../transport/pool.ts';
import { subset } from '../values/data.ts';
import { str } from '../values/python.ts';
import { UndefinedError } from '../values/value.ts';
import { notingBarriers } from './barriers.ts';
import type { CarriedJobs } from './carried-jobs.ts';
import { ConnectionSettings } from './connection-settings.ts';
import type { EventStream } from './event-stream.ts';
import type { TaskInfo } from './events.ts';
import { Keywords } from './keyword-values.ts';
import { followLines } from './latest-line.ts';
import type { TaskMode } from './mode.ts';
import type { Plugins } from './plugins.ts';
import { deferred } from './promises.ts';
import type { ModuleCall } from './run-module.ts';
import { handlesSecret, maskMessage, maskWarning } from './secrecy/outcomes.ts';
import { mayShowEnvironment } from './secrecy/task-files.ts';
import { secretsOf } from './secrecy/task-secrets.ts';
import { withSecrecy } from './secrecy/undo-options.ts';
import type { RunSetup } from './setup.ts';
import { renderDefaults, renderMapping } from './task-arguments.ts';
import type { TaskJournal } from './task-journal.ts';
import type { Variables } from './variables.ts';

/** The parts of a run that running a module takes. */
export interface ModuleServices {
  readonly setup: RunSetup;
  readonly events: EventStream;
  readonly plugins: Plugins;
  readonly connections: ConnectionPool;
  readonly jobs: CarriedJobs;
}

/** A task, or one item of its loop, whose `when` holds for a host: all that a module runs under. */
export interface TaskOnHost {
  readonly services: ModuleServices;
  readonly play: Play;
  readonly task: Task;
  readonly info: TaskInfo;
  readonly host: string;
  readonly variables: Variables;
  /** Its variables throw if they could not be gathered. */
  readonly delegate: { readonly name: string; variables(): Variables } | undefined;
  readonly mode: TaskMode;
  readonly noLog: boolean;
  readonly async: ModuleContext['async'];
  readonly journal: TaskJournal | undefined;
  /** The call goes on after its task has ended. */
  readonly isJob?: boolean;
  /** Set for a step of an action plugin, which may leave out `become` and add to the environment. */
  readonly byAction?: { readonly becomes: boolean; readonly environment: Readonly<Record<string, string>> };
}

/** Those of the host that the task runs on. */
export function reachedVariables({ delegate, variables }: TaskOnHost): Variables {
  return delegate?.variables().until(variables.oversight.signal) ?? variables;
}

export async function connectionTo(host: string, hostVariables: Variables, on: TaskOnHost): Promise<ConnectionDetails> {
  const keywords = Keywords.inherited(on.task.inherited, on.variables);
  const settings = new ConnectionSettings(on.services.setup, host, on.play.folder, hostVariables, keywords);
  const target = await settings.target();
  return { target, become: on.byAction?.becomes === false ? undefined : await settings.become(target) };
}

/** Each entry of a mapping by itself. */
function oneByOne(written: Written): Written[] {
  const { data } = written;
  if (!(data instanceof Map) || data.size < 2) return [written];
  return [...data.keys()].map((name) => ({ ...written, data: subset(data, (key) => key === name) }));
}

export async function environmentOf(
  call: ModuleCall,
  { task, variables, services }: TaskOnHost,
): Promise<Record<string, string>> {
  const entries: [string, string][] = [];
  const gathersFacts = /^ansible\.builtin\.(gather_facts|setup)$/.test(call.module.name);
  for (const written of gathersFacts ? task.inherited.environment.flatMap(oneByOne) : task.inherited.environment) {
    const { given } = secretsOf(variables);
    const count = given.length;
    try {
      const values = await renderMapping(written, variables.templar, "'environment'");
      for (const [name, value] of values) entries.push([String(name), str(value)]);
      if (given.length === count || entriesAt(task.written, 'environment').some(({ data }) => data === written.data))
        continue;
      // A play's proxy or token must not hide what every command prints. Its text is still looked for there.
      if (!mayShowEnvironment(call, [...values.keys()].map(String)))
        for (const secret of given.splice(count)) services.setup.secrets.noteInPieces(secret);
    } catch (error) {
      // A play's environment is often made from the facts that its first task is about to gather.
      if (!(gathersFacts && error instanceof UndefinedError)) throw error;
    }
  }
  return Object.fromEntries(entries);
}

/** Renders how the host is reached. The function that it returns makes the `Host`. */
async function prepareHost(call: ModuleCall, on: TaskOnHost): Promise<() => Host> {
  const { setup, connections } = on.services;
  const name = on.delegate?.name ?? on.host;
  try {
    const { target, become } = await connectionTo(name, reachedVariables(on), on);
    const environment = Object.assign(await environmentOf(call, on), on.byAction?.environment);
    return () =>
      createHost({
        connection: on.isJob ? connections.forJobs(target) : connections.get(target),
        become,
        ...notingBarriers(call, on, withSecrecy(on.journal?.reaching(name, target, become), name, on)),
        environment,
        signal: on.variables.oversight.signal,
        onOutput: setup.followsOutput && !on.isJob ? followLines(outputProgressOf(call, on)) : undefined,
      });
  } catch (error) {
    throw locate(error, on.task.position);
  }
}

function progressOf({ services, info, host, noLog, isJob }: TaskOnHost): (message: string) => void {
  return (message) => {
    if (!noLog && !isJob) services.events.emit({ type: 'progress', task: info, host, message });
  };
}

/** What a program prints may be its secret in any encoding. */
function outputProgressOf(call: ModuleCall, on: TaskOnHost): (message: string) => void {
  return (message) => {
    if (!handlesSecret(call, on)) progressOf(on)(message);
  };
}

/** The host of one call of a module. Nothing connects until it is used. */
export interface LazyHost {
  get(): Host;
  /** Removes what the call has left on the host. */
  release(): Promise<void> | undefined;
}

export async function lazyHost(call: ModuleCall, on: TaskOnHost): Promise<LazyHost> {
  const { module } = call;
  // A module that ends without reaching the host does not fail for a mistake in its connection settings.
  const prepared = module.controllerOnly ? undefined : await deferred(prepareHost(call, on));
  let host: Host | undefined;
  return {
    get() {
      if (!prepared) throw new Error(`${module.name} is declared never to reach the host.`);
      host ??= prepared()();
      return host;
    },
    release: () => host?.release(),
  };
}

/** The module's warnings are shown, and added to `warnings`. */
export async function moduleContext(
  call: ModuleCall,
  on: TaskOnHost,
  host: LazyHost,
  warnings?: Set<string>,
): Promise<ModuleContext> {
  const { module, args, written } = call;
  const { task, host: hostName, variables, noLog } = on;
  const { setup } = on.services;
  const { settings } = setup;
  const { signal } = variables.oversight;
  const showsDiffs = !noLog && (await Keywords.inherited(task.inherited, variables).flag('diff'));
  return {
    hostName,
    get host() {
      return host.get().observer;
    },
    delegator: on.delegate && (() => connectionTo(hostName, variables, on)),
    templar: variables.templar,
    templates: variables.environment,
    files: setup.files,
    inventory: setup.inventory,
    defaultsFor: (name) => renderDefaults(task, [name], variables.templar, setup.collections),
    writtenArguments: written ?? args,
    givenArguments: args,
    checkMode: on.mode === 'check',
    diffMode: showsDiffs ?? settings.diffAlways,
    keepsDiffs: showsDiffs !== false && on.journal !== undefined,
    noLog,
    handlesSecret: () => handlesSecret(call, on),
    verbosity: settings.verbosity,
    playbookFolder: on.play.folder,
    async: module.supportsAsync ? on.async : undefined,
    jobs: on.services.jobs,
    signal,
    defaultShell: settings.executable,
    defaultPython: settings.interpreterPython,
    reachedVariable: async (name) => reachedVariables(on).templar.variable(name),
    warn(message) {
      warnings?.add(message);
      const shown = noLog ? 'A warning was hidden by no_log.' : maskWarning(message, call, on);
      variables.environment.warn(shown, task.position);
    },
    progress: (message) => progressOf(on)(maskMessage(message, on)),
    prompt: async (question, { echo }) => setup.terminal?.ask(maskMessage(question, on), { echo, signal }),
  };
}
