import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Detail } from '../engine/details.ts';
import type { Listener, RunEvent } from '../engine/events.ts';
import type { Run } from '../engine/run.ts';
import { SETTINGS } from '../playbook/settings-table.ts';
import { PythonHelper } from '../python/helper.ts';
import { Callback, type CallbackOutput, callbackMessage } from '../report/callback.ts';
import { callbackFields } from '../report/callback-events.ts';
import { CallbackOrder } from '../report/callback-order.ts';
import { framePrinter, linePrinter } from '../report/callback-output.ts';
import { formatWarning } from '../report/problems.ts';
import { setBacklog, standardScreen } from '../report/screen.ts';
import type { PlainObject } from '../values/plain.ts';
import { type CallbackRole, chooseCallbacks, commandLineOf } from './callback-choice.ts';
import type { ExecFlags } from './exec.ts';
import { wantsJson } from './output-options.ts';
import { runnerArtifacts } from './runner-artifacts.ts';

/** A plugin that works off this many events a second is not slow, but behind a fast run. */
const BRISK_EVENTS_A_SECOND = 2;
/** After SIGTERM, for a plugin to note that the run has ended. */
const LAST_WORDS_MS = 2000;

/** The callback plugins of one command. Without any, it only passes events on to deployctl's own output. */
export class Callbacks {
  private readonly running: Callback[] = [];
  private readonly order = new CallbackOrder();
  private own: Listener = () => {};
  private stdout: Callback | undefined;
  /** ansible-runner makes its events of what the stdout callback prints, warnings among them. */
  private underRunner: Run | undefined;
  private hasRecap = false;
  private helper: PythonHelper | undefined;
  private counts = { sent: 0, heard: 0 };

  constructor(private readonly flags: ExecFlags) {}

  /** Stands before the reports that a stdout callback replaces. */
  before(reports: readonly { readonly hear: Listener }[]): { readonly hear: Listener } {
    this.own = (event) => {
      for (const report of reports) report.hear(event);
    };
    return { hear: (event) => this.hear(event) };
  }

  /** Plays with the plugins listening. One that cannot run earns a warning. An ad-hoc task has no playbooks. */
  async around(run: Run, playbooks: readonly string[], play: () => Promise<number>): Promise<number> {
    try {
      await this.start(run, playbooks);
      return await play();
    } finally {
      await this.finish(run);
    }
  }

  private hear(event: RunEvent): void {
    const stats = event.type === 'run-end' ? event.stats : undefined;
    const artifacts = stats && this.underRunner && runnerArtifacts(this.underRunner, stats);
    if (artifacts?.warning) this.hear({ type: 'warning', message: artifacts.warning, position: undefined });
    this.hasRecap ||= event.type === 'run-end';
    const isTold = event.type !== 'warning' || this.underRunner !== undefined;
    if (this.running.length === 0 || event.type === 'progress') {
      this.own(event);
      return;
    }
    if (!(this.stdout && isTold)) this.order.add(this.counts.sent, () => this.own(event));
    if (isTold) this.send(callbackFields(event), event, artifacts && { stats: artifacts.stats });
    this.releaseHeard();
  }

  private send(fields: PlainObject, event?: RunEvent, onlyForStdout?: PlainObject): void {
    const message = callbackMessage(fields);
    const forStdout = onlyForStdout ? callbackMessage({ ...fields, ...onlyForStdout }) : message;
    this.counts.sent++;
    for (const callback of this.running) callback.hear(callback === this.stdout ? forStdout : message, event);
  }

  private releaseHeard(): void {
    this.order.release(Math.min(...this.running.map(({ heard }) => heard)));
  }

  private async start(run: Run, playbooks: readonly string[]): Promise<void> {
    const { settings, setup, plugins } = run;
    const folders = [...plugins.homes].map((home) => join(home, 'callback_plugins')).concat(settings.callbackPlugins);
    const roles = await chooseCallbacks(run, folders, this.flags);
    if (roles.size === 0) return;
    const { Details } = await import('../engine/details.ts');
    run.details = new Details(run, (detail: Detail) => this.send(callbackFields(detail)));
    const helper = new PythonHelper(setup.collections, setup.ansible, (message) => run.events.warn(message));
    this.helper = helper;
    if (roles.get('awx_display') === 'stdout') this.underRunner = run;
    setBacklog(() => this.order.release());
    const colours = standardScreen(setup.secrets, settings).paint('', 'red') !== '' && !wantsJson(this.flags);
    const flags = commandLineOf(run, this.flags);
    const request = {
      do: 'callbacks.prepare',
      folders,
      playbooks,
      colours,
      flags,
      columns: process.stdout.columns ?? 0,
    };
    for (const [name, role] of roles) {
      const callback = new Callback(name, helper.fork({ ...request, name, role }), this.outputFor(run, role));
      this.running.push(callback);
      if (role === 'stdout') this.stdout = callback;
    }
    const loading = this.running.map(async ({ name, loaded }) => {
      const fault = await loaded;
      if (fault !== undefined) run.events.warn(`The callback plugin ${name} cannot run: ${fault}`);
    });
    this.send({ type: 'run-start', at: Date.now() / 1000 });
    await this.withinLimit(run, loading);
  }

  private outputFor({ setup: { secrets }, settings, events, details }: Run, role: CallbackRole): CallbackOutput {
    const screen = standardScreen(secrets, settings);
    const isFramed = role === 'stdout' && this.underRunner !== undefined;
    return {
      printer: isFramed ? framePrinter(secrets) : linePrinter(screen, secrets, wantsJson(this.flags)),
      warn: (message) =>
        this.hasRecap ? screen.printError(formatWarning({ message }), 'purple') : events.warn(message),
      substitute: role === 'stdout' ? (event) => this.own(event) : undefined,
      printsFor: (number) => this.order.release(number),
      advanced: () => {
        this.counts.heard++;
        this.releaseHeard();
      },
      variables: async (play, host) => (await details?.variables(play, host)) ?? new Map(),
    };
  }

  private async finish(run: Run): Promise<void> {
    if (!this.helper) return;
    const { settings, setup } = run;
    if (!this.hasRecap) this.send({ type: 'run-broken', at: Date.now() / 1000 });
    this.hasRecap = true;
    const endings = this.running.map(({ ended }) => ended);
    const mayWaitOn = settings.written(SETTINGS.callbackTimeout) === undefined;
    let waited = 0;
    for (let isBrisk = true; isBrisk; waited += settings.callbackTimeout) {
      const before = this.counts.heard;
      await this.withinLimit(run, endings);
      isBrisk = mayWaitOn && this.counts.heard - before >= BRISK_EVENTS_A_SECOND * settings.callbackTimeout;
    }
    if (setup.abort?.aborted)
      await Promise.race([Promise.all(endings), sleep(LAST_WORDS_MS, undefined, { ref: false })]);
    this.order.release();
    const advice = "To wait longer, set 'callback_timeout' under [deployctl].";
    const late = `was ended ${waited} s after the run, before it had finished. ${advice}`;
    for (const callback of this.running) callback.end(setup.abort?.aborted ? undefined : late);
    this.helper.close();
  }

  private async withinLimit({ settings, setup }: Run, work: readonly Promise<unknown>[]): Promise<void> {
    const done = new AbortController();
    const signal = AbortSignal.any([done.signal, ...(setup.abort ? [setup.abort] : [])]);
    const limit = sleep(settings.callbackTimeout * 1000, undefined, { signal }).catch(() => {});
    await Promise.race([Promise.all(work), limit]).finally(() => done.abort());
  }
}
