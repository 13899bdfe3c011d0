import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Listener, RunEvent } from '../engine/events.ts';
import type { Run } from '../engine/run.ts';
import { PythonHelper } from '../python/helper.ts';
import { pluginsIn } from '../python/plugin-folders.ts';
import { Callback, type CallbackOutput } from '../report/callback.ts';
import { printable } from '../report/paint.ts';
import { formatWarning } from '../report/problems.ts';
import { standardScreen } from '../report/screen.ts';
import type { PlainObject } from '../values/plain.ts';
import { type OutputFlags, wantsJson } from './output-options.ts';

const COLOUR = /(\x1b\[[\d;]*m)/;

type Role = 'stdout' | 'named' | 'found';

/** The callback plugins of one `run`. Without any, it only passes events on to deployctl's own output. */
export class Callbacks {
  private readonly running: Callback[] = [];
  private own: Listener = () => {};
  private replacesOutput = false;
  private hasRecap = false;
  private helper: PythonHelper | undefined;

  constructor(private readonly flags: OutputFlags) {}

  /** Stands before the reports that a stdout callback replaces. */
  before(reports: readonly { readonly hear: Listener }[]): { readonly hear: Listener } {
    this.own = (event) => {
      for (const report of reports) report.hear(event);
    };
    return { hear: (event) => this.hear(event) };
  }

  /** Plays with the plugins listening. One that cannot run earns a warning. */
  async around(run: Run, playbooks: readonly string[], play: () => Promise<number>): Promise<number> {
    try {
      await this.start(run, playbooks);
      return await play();
    } finally {
      await this.finish(run);
    }
  }

  private hear(event: RunEvent): void {
    this.hasRecap ||= event.type === 'run-end';
    const isTold = event.type !== 'warning' && event.type !== 'progress';
    if (!(this.replacesOutput && isTold)) this.own(event);
    if (isTold) for (const callback of this.running) callback.hear(event);
  }

  private async start(run: Run, playbooks: readonly string[]): Promise<void> {
    const { settings, setup, plugins } = run;
    const folders = [...plugins.homes].map((home) => join(home, 'callback_plugins')).concat(settings.callbackPlugins);
    const roles = new Map<string, Role>([...(await pluginsIn(folders)).keys()].map((name) => [name, 'found']));
    for (const name of settings.callbacksEnabled) roles.set(name.replace(/^ansible\.legacy\./, ''), 'named');
    const { stdoutCallback } = settings;
    const isOwnDefault = stdoutCallback === 'default' && !roles.has(stdoutCallback);
    if (!isOwnDefault && !wantsJson(this.flags)) roles.set(stdoutCallback, 'stdout');
    if (roles.size === 0) return;
    const helper = new PythonHelper(setup.collections, setup.ansible, (message) => run.events.warn(message));
    this.helper = helper;
    const details = { do: 'callbacks.prepare', folders, ...this.settingOf(run, playbooks) };
    // Those that tell the time would be wrong if the run began without them.
    await this.withinLimit(
      run,
      [...roles].map(async ([name, role]) => {
        const callback = new Callback(name, helper.fork({ ...details, name, role }), this.outputFor(run, role));
        this.running.push(callback);
        this.replacesOutput ||= role === 'stdout';
        const fault = await callback.loaded;
        if (fault !== undefined) run.events.warn(`The callback plugin ${name} cannot run: ${fault}`);
      }),
    );
  }

  private settingOf({ settings, setup, inventory }: Run, playbooks: readonly string[]): PlainObject {
    const { paint } = standardScreen(setup.secrets, settings);
    return {
      playbooks,
      check: setup.mode === 'check',
      diff: settings.diffAlways,
      verbosity: settings.verbosity,
      tags: settings.tagsRun.length > 0 ? settings.tagsRun : ['all'],
      skip_tags: settings.tagsSkip,
      inventory: inventory.sources,
      limit: setup.limit.pattern,
      colours: paint('', 'red') !== '' && !wantsJson(this.flags),
    };
  }

  private outputFor({ setup, settings, events }: Run, role: Role): CallbackOutput {
    const screen = standardScreen(setup.secrets, settings);
    const safe = (text: string): string =>
      setup.secrets
        .maskText(text, false)
        .split(COLOUR)
        .map((part, at) => (at % 2 === 1 ? part : printable(part)))
        .join('');
    return {
      // Under JSON output, standard output holds nothing else.
      print: (text, stream) =>
        stream === 'out' && !wantsJson(this.flags)
          ? screen.print(safe(text))
          : screen.printError(
              text
                .split(COLOUR)
                .filter((_, at) => at % 2 === 0)
                .join(''),
              'grey',
            ),
      warn: (message) =>
        this.hasRecap ? screen.printError(formatWarning({ message }), 'purple') : events.warn(message),
      substitute: role === 'stdout' ? (event) => this.own(event) : undefined,
    };
  }

  private async finish(run: Run): Promise<void> {
    if (!this.helper) return;
    if (!this.hasRecap) for (const callback of this.running) callback.breakOff();
    await this.withinLimit(
      run,
      this.running.map(({ ended }) => ended),
    );
    const advice = "To wait longer, set 'callback_timeout' under [deployctl].";
    const late = `was ended ${run.settings.callbackTimeout} s after the run, before it had finished. ${advice}`;
    for (const callback of this.running) callback.end(run.setup.abort?.aborted ? undefined : late);
    this.helper.close();
  }

  private async withinLimit({ settings, setup }: Run, work: readonly Promise<unknown>[]): Promise<void> {
    const done = new AbortController();
    const signal = AbortSignal.any([done.signal, ...(setup.abort ? [setup.abort] : [])]);
    const limit = sleep(settings.callbackTimeout * 1000, undefined, { signal }).catch(() => {});
    await Promise.race([Promise.all(work), limit]).finally(() => done.abort());
  }
}
