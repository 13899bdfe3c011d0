import type { CommandOutput } from '../../host/contract.ts';
import { commandLine } from '../../transport/quote.ts';
import { DateTime } from '../../values/datetime.ts';
import type { PlainObject } from '../../values/plain.ts';
import { strip } from '../../values/text.ts';
import { TimeDelta } from '../../values/timedelta.ts';
import type { Guard } from './guards.ts';

/** What the result of a command says besides its output. A job keeps this on the host, as JSON. */
export interface Invocation {
  readonly cmd: string | readonly string[];
  readonly keepEnds: boolean;
  readonly guard?: Guard;
}

/** In seconds since the epoch. */
export interface Period {
  readonly start: number;
  readonly end: number;
}

/** What `dc_not_started` prints. */
const NOT_STARTED = /^deployctl: cannot start \((\d*)\): (.*)\n$/s;
/** What `dc_exec` prints last. */
const SIGNALLED = 'deployctl: ended by a signal\n';
const SIGNAL_BASE = 128;

export function guardedResult(cmd: Invocation['cmd'], { path, exists }: Guard, checkMode = false): PlainObject {
  const state = exists ? 'exists' : 'does not exist';
  return {
    ...idleResult(cmd),
    stdout: `skipped, since ${path} ${state}`,
    msg: `${checkMode ? 'Would' : 'Did'} not run command since '${path}' ${state}`,
  };
}

export function idleResult(cmd: Invocation['cmd']): PlainObject {
  return { changed: false, cmd, rc: 0, stdout: '', stderr: '', start: null, end: null, delta: null };
}

export function commandResult(
  { cmd, keepEnds, guard }: Invocation,
  output: CommandOutput,
  period: Period,
): PlainObject {
  if (guard) return guardedResult(cmd, guard);
  const [, errno, reason] = NOT_STARTED.exec(output.stderr) ?? [];
  if (errno === '') return { ...idleResult(cmd), failed: true, rc: null, msg: reason };
  if (errno) {
    const line = typeof cmd === 'string' ? cmd : commandLine(cmd);
    return { changed: false, failed: true, cmd: line, rc: Number(errno), stdout: '', stderr: '', msg: reason };
  }
  const isSignalled = output.status > SIGNAL_BASE && output.stderr.endsWith(SIGNALLED);
  const trimmed = (text: string): string => (keepEnds ? text : strip(text, '\r\n', 'right'));
  const moment = (seconds: number): string => DateTime.fromTimestamp(seconds, false).strftime('%F %T.%f');
  const failed = output.status !== 0;
  return {
    changed: true,
    failed,
    cmd,
    rc: isSignalled ? SIGNAL_BASE - output.status : output.status,
    stdout: trimmed(output.stdout),
    stderr: trimmed(isSignalled ? output.stderr.slice(0, -SIGNALLED.length) : output.stderr),
    start: moment(period.start),
    end: moment(period.end),
    delta: new TimeDelta(BigInt(Math.round((period.end - period.start) * 1e6))).toString(),
    msg: failed ? 'non-zero return code' : '',
  };
}

/** The result of `raw` and `script`, which leave the output as it is. */
export function bareResult(output: CommandOutput): PlainObject {
  const failed = output.status !== 0;
  const { status: rc, stdout, stderr } = output;
  return { changed: true, failed, rc, stdout, stderr, msg: failed ? 'non-zero return code' : undefined };
}
