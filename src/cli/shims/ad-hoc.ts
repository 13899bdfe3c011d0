import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Listener } from '../../engine/events.ts';
import { EXIT } from '../../engine/exit-codes.ts';
import { failureOf } from '../../engine/outcome.ts';
import type { Secrets } from '../../engine/secrets.ts';
import { messageOf, OptionError, ParseError, UserError } from '../../errors.ts';
import { JournalKeeper } from '../../journal/keeper.ts';
import { expandPath } from '../../playbook/settings-file.ts';
import { showJson } from '../../report/json.ts';
import { maskNotice } from '../../report/mask-notice.ts';
import { MinimalReport, printedResult } from '../../report/minimal.ts';
import { standardScreen } from '../../report/screen.ts';
import { TextReport } from '../../report/text.ts';
import { Callbacks } from '../callbacks.ts';
import { type ExecFlags, hostList, loadCall, playCall } from '../exec.ts';
import { openRun } from '../open-run.ts';
import { watchedPlay } from '../play-output.ts';
import { playbookFolder } from '../playbook-folder.ts';

export interface AdHocFlags extends ExecFlags {
  readonly tree?: string;
}

/** A file that cannot be written ends no run. */
function treeWriter(folder: string, warn: (message: string) => void): Listener {
  mkdirSync(folder, { recursive: true });
  return (event) => {
    if (event.type !== 'task-result' || event.status === 'skipped') return;
    try {
      writeFileSync(join(folder, event.host.replaceAll('/', '_')), showJson(printedResult(event)));
    } catch (error) {
      warn(`The result of ${event.host} cannot be written: ${messageOf(error)}`);
    }
  };
}

/** `ansible`. Unlike `exec`, it prints each host by itself as soon as that has ended. */
export async function adHocCommand(pattern: string, flags: AdHocFlags, secrets: Secrets): Promise<number> {
  const folder = playbookFolder(flags.playbookDir);
  const journal = new JournalKeeper();
  const callbacks = new Callbacks(flags);
  const tree = flags.tree ? [{ hear: treeWriter(expandPath(flags.tree), (message) => run.events.warn(message)) }] : [];
  const wiring = watchedPlay(flags, secrets, (screen, settings) => {
    const isAsPlaybook = settings.adHocCallbacks && settings.stdoutCallback === 'default' && !flags.oneLine;
    const report = isAsPlaybook ? new TextReport(screen, settings) : new MinimalReport(screen, settings, flags.oneLine);
    return [journal, callbacks.before([report]), ...tree, maskNotice(screen, secrets)];
  });
  const run = await openRun(flags, { ...wiring, journal, playbook: join(folder, 'exec') });
  const screen = standardScreen(secrets, run.settings);
  const hosts = run.setup.limit.apply(run.inventory.match(pattern));
  if (hosts.length === 0 && flags.limit !== undefined && run.inventory.match('all').length > 0)
    throw new UserError('Specified inventory, host pattern and/or --limit leaves us with no hosts to target.');
  if (hosts.length === 0) run.events.warn('No hosts matched, nothing to do');
  if (flags.listHosts) {
    screen.print(screen.paint(hostList(hosts)));
    return EXIT.ok;
  }
  if (/(^|\.)import_playbook$/.test(flags.moduleName ?? ''))
    throw new OptionError(`'${flags.moduleName}' is not a valid action for ad-hoc commands`);
  const call = await loadCall(run, pattern, folder, flags).catch((error: unknown) => {
    if (!(error instanceof ParseError)) throw error;
    // What deployctl refuses beforehand, Ansible fails on each host.
    const task = { id: 0, name: '', action: '', position: undefined, handler: false };
    const failure = { task, forgiven: undefined, ...failureOf(error, undefined) };
    for (const host of hosts) run.events.emit({ type: 'task-result', host, ...failure });
  });
  if (!call) return hosts.length > 0 ? EXIT.failed : EXIT.ok;
  return playCall(run, call, flags, journal, callbacks);
}
