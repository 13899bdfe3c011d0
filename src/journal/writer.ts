import { closeSync, fstatSync, ftruncateSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { messageOf } from '../errors.ts';
import type { Header, JournalRecord } from './format.ts';
import { journalPath } from './store.ts';

/** Past this size, a journal keeps no more results or diffs. */
export const MAX_DETAILED_BYTES = 64 * 2 ** 20;
/** Past this size, it keeps nothing more. */
export const MAX_JOURNAL_BYTES = 128 * 2 ** 20;

const CUT_MARK = `\n${JSON.stringify({ type: 'full' })}\n`;

/** Appends to one journal. Each record is handed to the system before the run goes on, so that it outlives a kill. */
export class JournalWriter {
  private readonly file: number;
  private bytes = 0;
  private state: 'open' | 'full' | 'broken' | 'closed' = 'open';

  /** The journal appears with its header and all of `carried`, or not at all. */
  constructor(
    readonly header: Header,
    carried: readonly JournalRecord[],
    private readonly warn: (message: string) => void,
  ) {
    const path = journalPath(header.id);
    this.file = openSync(`${path}.new`, 'ax', 0o600);
    try {
      this.append([header, ...carried]);
      renameSync(`${path}.new`, path);
    } catch (error) {
      closeSync(this.file);
      rmSync(`${path}.new`);
      throw error;
    }
  }

  get hasRoomForDetails(): boolean {
    return this.bytes < MAX_DETAILED_BYTES;
  }

  /** Milliseconds since the run started. */
  now(): number {
    return Date.now() - this.header.started;
  }

  write(...records: JournalRecord[]): void {
    if (this.state === 'broken' || this.state === 'closed') return;
    if (this.state === 'full' && records[0]?.type !== 'end') return;
    try {
      this.append(records);
      if (this.state === 'open' && this.bytes > MAX_JOURNAL_BYTES) {
        this.state = 'full';
        this.append([{ type: 'full' }]);
        this.warn('The journal is full, so this run cannot be resumed.');
      }
    } catch (error) {
      this.state = 'broken';
      this.markCut();
      this.warn(`The journal cannot be written, so this run cannot be resumed: ${messageOf(error)}`);
    }
  }

  /** Unmarked, it would pass for that of a run that was killed here. On a full disk only its own end gives the room. */
  private markCut(): void {
    try {
      ftruncateSync(this.file, fstatSync(this.file).size - CUT_MARK.length);
      writeFileSync(this.file, CUT_MARK);
    } catch (error) {
      this.warn(`Do not resume this run, as that would repeat finished tasks: ${messageOf(error)}`);
    }
  }

  close(): void {
    closeSync(this.file);
    this.state = 'closed';
  }

  private append(records: readonly JournalRecord[]): void {
    let text = '';
    for (const record of records) text += `${JSON.stringify(record)}\n`;
    writeFileSync(this.file, text);
    this.bytes += text.length;
  }
}
