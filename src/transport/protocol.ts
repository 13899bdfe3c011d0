import { Readable } from 'node:stream';
import { UserError } from '../errors.ts';
import type { Request, StreamedInput } from './contract.ts';
import type { Marks } from './frames.ts';
import { STOP_FUNCTION } from './process-scripts.ts';
import { printing, quote } from './quote.ts';

/** The most that one request may print on stdout and stderr together, unless it streams its output. */
export const MAX_CAPTURED_BYTES = 64 * 1024 * 1024;

/** Input up to this size travels inside the request, which saves the two round trips of a stream. */
const MAX_INLINE_BYTES = 128 * 1024;

/** Outlives the signal that stops a script, whose traps would otherwise die of a broken pipe. */
const RELAY = "{ trap '' TERM; LC_ALL=C exec cat; }";

/** The words of the marks in a reply. */
export const Word = {
  /** Followed by the script's status. All that the script itself printed has come before it. */
  status: 's',
  /** Nothing more will come on this stream. */
  end: 'e',
  /** On a terminal, which has one stream: what follows is stderr, in base64. */
  stderr: 'x',
  /** The shell has read the whole request, so streamed input will not be taken for code. */
  sendInput: 'i',
  /** The shell has stopped reading input, and waits to be told that it was all of it. */
  confirmInput: 'c',
} as const;

/** The shell code of requests. In the shell, 3 and 4 are the real stdout and stderr; its own remarks are dropped. */
export class Protocol {
  constructor(
    readonly marks: Marks,
    readonly terminal: boolean,
  ) {}

  preamble(): string {
    return 'exec 3>&1 4>&2 2>/dev/null; set --\n';
  }

  /** Read once by the feeder and once by the shell, which would otherwise run what is left of the input as code. */
  confirmation(): string {
    return `${this.marks.token}\n`.repeat(2);
  }

  /** The braces keep a request that arrives in part from running at all. */
  encode(request: Request): string {
    const code = typeof request.script === 'string' ? request.script : request.script.code;
    if (code.includes('\0')) throw new UserError('A command cannot contain a NUL character.');
    const run = (redirect: string): string =>
      this.withInput(`(eval ${quote(code)}) ${redirect} 3>&- 4>&- 5>&-`, request);
    const statusFormat = this.marks.format(`${Word.status}%d`);
    const status = `printf '${statusFormat}' $?`;
    const end = this.marks.print(Word.end);
    const check = streamedInput(request) ? `${this.readConfirmation()} || exit; ` : '';
    if (this.terminal) {
      const relayed = `{ { ${run('2>&5')}; ${status}; } | ${RELAY} >&3 5>&-; } 5>&1 | ${RELAY}`;
      const stderr = `${this.marks.print(Word.stderr)}; printf %s "$_dc_stderr"; unset _dc_stderr`;
      return `{ _dc_stderr=$(${relayed} | head -c ${MAX_CAPTURED_BYTES + 1} | base64); ${check}${stderr}; ${end}; }\n`;
    }
    if (request.wellBehaved && !check) {
      return `{ ${run('2>&4')}; printf '${statusFormat}${this.marks.format(Word.end)}' $?; ${end} >&4; }\n`;
    }
    // With pipes of its own, whatever the script leaves running cannot write into a later reply.
    const body = `${run('2>&5')}; ${status}; ${this.marks.print(Word.status)} >&5`;
    return `{ { { ${body}; } | ${RELAY} >&3 5>&-; } 5>&1 | ${RELAY} >&4; ${check}${end}; ${end} >&4; }\n`;
  }

  private withInput(command: string, request: Request): string {
    const streamed = streamedInput(request);
    if (streamed) {
      const drained = `{ ${command}; _dc_status=$?; cat >/dev/null; exit $_dc_status; }`;
      return `${this.feeder(streamed.size)} | ${drained}`;
    }
    // A here-document would need a temporary file in bash.
    if (Buffer.isBuffer(request.stdin)) return `${printing(request.stdin)} | ${command}`;
    return `${command} </dev/null`;
  }

  /** Holds the script's stdin open until the input is known to be whole, and otherwise ends the script first. */
  private feeder(size: number): string {
    const copy = `${this.marks.print(Word.sendInput)} >&3; head -c ${size}`;
    const confirm = `${this.marks.print(Word.confirmInput)} >&3 && ${this.readConfirmation()}`;
    const stop = `${STOP_FUNCTION}_dc_stop $$ "$(exec /bin/sh -c 'echo $PPID')"`;
    return `{ trap '' PIPE HUP; ${copy} && ${confirm} || { ${stop}; }; }`;
  }

  private readConfirmation(): string {
    return `{ read -r _dc_line && [ "$_dc_line" = ${this.marks.token} ]; }`;
  }
}

/** The request's input, if it is sent after the request and not inside it. */
export function streamedInput({ stdin }: Request): StreamedInput | undefined {
  if (!Buffer.isBuffer(stdin)) return stdin?.size === 0 ? undefined : stdin;
  return stdin.length > MAX_INLINE_BYTES ? { size: stdin.length, open: () => Readable.from([stdin]) } : undefined;
}
