import { EventEmitter, on, setMaxListeners } from 'node:events';
import type * as Api from './api.d.ts';
import { withLog } from './cli/log-file.ts';
import { openRun } from './cli/open-run.ts';
import { rememberFlags } from './cli/remembered-flags.ts';
import { warnOfUnreadVariables } from './compat/cluster-variables.ts';
import { checkIncludedContent } from './compat/forewarn.ts';
import type { Listener } from './engine/events.ts';
import { runPlaybooks } from './engine/plays.ts';
import { loadPlaybooks } from './engine/preflight.ts';
import { Secrets } from './engine/secrets.ts';
import { messageOf } from './errors.ts';
import { JournalKeeper } from './journal/keeper.ts';
import type { Playbook } from './playbook/model.ts';
import { jsonDocument } from './report/json.ts';
import { eventFields } from './report/json-events.ts';
import { dictFromPlain } from './values/plain.ts';

export { defineFilters, defineModule } from './modules/extensions/define.ts';

async function play(options: Api.RunOptions, stop: AbortSignal, tell: (line: string) => void): Promise<void> {
  const { playbooks, extraVars, signal, ...flags } = options;
  const secrets = new Secrets();
  const journal = new JournalKeeper();
  const abort = signal && AbortSignal.any([signal]);
  if (abort) setMaxListeners(0, abort);
  const listener: Listener = (event) => {
    journal.hear(event);
    tell(jsonDocument(eventFields(event, journal.id)));
  };
  try {
    const embedding = { variables: dictFromPlain(extraVars ?? {}), listener };
    const wiring = { secrets, playbook: playbooks[0], journal, stop, abort, embedding };
    const run = await openRun(flags, { ...wiring, listener: (settings) => withLog(listener, settings, secrets) });
    const load = async (): Promise<Playbook[]> => {
      const all = await loadPlaybooks(run, playbooks);
      await checkIncludedContent(run, all);
      return all;
    };
    const loaded = await load().catch(async (error: unknown) => {
      await run.close();
      throw error;
    });
    if (run.settings.callbacksEnabled.length > 0)
      run.events.warn('Callback plugins run only under the deployctl command.');
    await warnOfUnreadVariables(run, loaded);
    if (run.settings.lock && !flags.check)
      await (await import('./engine/locks.ts')).lockPlayHosts(run, loaded, `run ${playbooks.join(' ')}`);
    const remembered = rememberFlags(extraVars ? { ...flags, extraVars: ['given as data'] } : flags);
    await journal.keep(run, { command: 'run', playbooks, keepsUndo: true, ...remembered }, () =>
      runPlaybooks(run, loaded),
    );
  } catch (error) {
    if (error instanceof Error) error.message = secrets.maskText(messageOf(error));
    throw error;
  }
}

export const run: typeof Api.run = async function* (options) {
  const events = new EventEmitter();
  const lines = on(events, 'line', { close: ['end'] });
  const stop = new AbortController();
  const playing = play(options, stop.signal, (line) => events.emit('line', line));
  const ended = playing.catch(() => {}).finally(() => events.emit('end'));
  try {
    for await (const [line] of lines) yield JSON.parse(line);
    await playing;
  } finally {
    stop.abort();
    await ended;
  }
};
