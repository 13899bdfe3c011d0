import type { RunEvent } from '../engine/events.ts';
import { maskEvent } from '../engine/masking.ts';
import { isFailure } from '../engine/outcome.ts';
import type { Secrets } from '../engine/secrets.ts';
import type { Diff } from '../host/contract.ts';
import type { ChangeRecord } from '../modules/carry-out.ts';
import { str } from '../values/python.ts';
import { looksSecret, mayHoldSecret } from './secrecy.ts';
import type { JournalWriter } from './writer.ts';

/** For all the diffs of a run that was not given `--diff`. */
const MAX_VOLUNTEERED_BYTES = 16 * 2 ** 20;
const MAX_MESSAGE_LENGTH = 4000;
export const MAX_DIFF_BYTES = 256 * 2 ** 10;

interface Underway {
  readonly from: number;
  readonly changes: ChangeRecord[];
  readonly failures: string[];
}

/** Writes down what people want to know of a run afterwards: its plays, tasks, times, changes and failures. */
export class Recorder {
  private readonly underway = new Map<string, Underway>();
  private volunteeredBytes = 0;

  /** `secrets` are those that are kept from the journal although the terminal may show them. */
  constructor(
    private readonly writer: JournalWriter,
    private readonly secrets: Secrets,
  ) {}

  hear(heard: RunEvent): void {
    const { writer } = this;
    // Only a failure's result is read here, and masking all others, such as facts, would be work for nothing.
    const isUnread = 'result' in heard && !isFailure(heard.status);
    if (isUnread && heard.type === 'item-result' && heard.changes.length === 0) return;
    const event = this.secrets.isEmpty
      ? heard
      : maskEvent(isUnread ? { ...heard, result: new Map() } : heard, this.secrets);
    const at = writer.now();
    if (event.type === 'play-start') writer.write({ type: 'play', at, name: event.name, hosts: event.hosts });
    else if (event.type === 'task-start') {
      const { id, name, action, position, handler } = event.task;
      writer.write({ type: 'task', at, id, name, action, position, handler });
    } else if (event.type === 'host-start') this.underway.set(event.host, { from: at, changes: [], failures: [] });
    else if (event.type === 'item-result' || event.type === 'task-result') this.result(event, at);
    else if (event.type === 'run-end') {
      const { exitCode, interrupted } = event;
      const ending = exitCode === 0 ? 'ok' : 'failed';
      writer.write({
        type: 'end',
        at,
        ending: interrupted ? 'interrupted' : ending,
        exitCode,
        recap: Object.fromEntries(event.recap),
      });
    }
  }

  private result(event: Extract<RunEvent, { type: 'item-result' | 'task-result' }>, at: number): void {
    const { host, status, result, delegate } = event;
    const task = this.underway.get(host) ?? { from: at, changes: [], failures: [] };
    task.changes.push(...event.changes.map((change) => this.fitted(change)));
    if (isFailure(status)) {
      task.failures.push(...['censored', 'msg', 'stderr'].map((key) => str(result.get(key) ?? '')).filter(Boolean));
    }
    if (event.type === 'item-result') return;
    this.underway.delete(host);
    const message = withheldIfSecret(task.failures.join('\n')).slice(0, MAX_MESSAGE_LENGTH) || undefined;
    const { from, changes } = task;
    this.writer.write({
      type: 'result',
      task: event.task.id,
      host,
      delegate,
      from,
      at,
      status,
      forgiven: event.forgiven,
      message,
      changes,
    });
  }

  /** Nobody asked for this diff, so it is kept only if nothing suggests a secret, and never at the cost of resuming. */
  private volunteered(diff: Diff): Diff {
    const texts = diff.before + diff.after;
    const isDoubtful = diff.isPrivate || mayHoldSecret(texts);
    const fits = this.volunteeredBytes + texts.length <= MAX_VOLUNTEERED_BYTES;
    if (fits && !isDoubtful) {
      this.volunteeredBytes += texts.length;
      return diff;
    }
    const reason = isDoubtful ? 'it is private or may hold a secret' : 'the run changed too much';
    return { subject: diff.subject, before: '', after: '', note: `Not kept without --diff, as ${reason}.` };
  }

  private fitted({ kind, summary, diff: asked, quietDiff }: ChangeRecord): ChangeRecord {
    const change = { kind, summary: withheldIfSecret(summary) };
    const diff = asked ?? (quietDiff && this.volunteered(quietDiff));
    if (!diff) return change;
    const texts = diff.before + diff.after;
    const isLarge = texts.length > MAX_DIFF_BYTES || !this.writer.hasRoomForDetails;
    if (!isLarge && !looksSecret(texts, [])) return { ...change, diff };
    return {
      ...change,
      diff: { subject: diff.subject, before: '', after: '', note: isLarge ? 'Too large to keep.' : WITHHELD },
    };
  }
}

const WITHHELD = 'Withheld, as it holds a credential.';

function withheldIfSecret(text: string): string {
  return looksSecret(text, []) ? WITHHELD : text;
}
