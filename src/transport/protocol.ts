import { Readable } from 'node:stream';
import { UserError } from '../errors.ts';
import type { Request, StreamedInput } from './contract.ts';
import type { Marks } from './frames.ts';
import { printfFormat } from './quote.ts';
import { lines, type Script, ShellLibrary, sh } from './script.ts';

export const processes = new ShellLibrary('transport/processes.sh');
const protocol = new ShellLibrary('transport/protocol.sh', [processes]);

/** The most that one request may print on stdout and stderr together, unless it streams its output. */
export const MAX_CAPTURED_BYTES = 64 * 1024 * 1024;

/** Input up to this size travels inside the request, which saves the two round trips of a stream. */
const MAX_INLINE_BYTES = 128 * 1024;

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
  /** The shell is not what a new login would give, and has not run the script. */
  outdated: 'o',
} as const;

/** The shell code of requests: calls of the functions in protocol.sh. */
export class Protocol {
  constructor(
    readonly marks: Marks,
    readonly terminal: boolean,
  ) {}

  /** Runs `first`, and then prints the mark `word` with the shell's process id on each stream. */
  open(first: Script, marks: Marks, word: string): Script {
    const ready = sh`${protocol.call('dc_shell_mark', marks.token, word)}$$`;
    return lines([protocol.call('dc_shell_open'), sh`set --`, first, ready, !this.terminal && sh`${ready} >&4`]);
  }

  /** Read once by the feeder and once by the shell, which would otherwise run what is left of the input as code. */
  confirmation(): string {
    return `${this.marks.token}\n`.repeat(2);
  }

  /** The script runs only if `check` succeeds. Being one compound command, a request that arrives in part never runs. */
  encode(request: Request, check: Script = sh`:`): Script {
    const refuse = protocol.call('dc_shell_mark', this.marks.token, Word.outdated);
    return sh`if ${check}; then ${lines([request.prelude, this.run(request)])}; else ${refuse}; fi`;
  }

  private run(request: Request): Script {
    const { code } = request.script;
    if (code.includes('\0')) throw new UserError('A command cannot contain a NUL character.');
    const words = [this.marks.token, code, inputWords(request)];
    if (this.terminal) return protocol.call('dc_shell_run_on_terminal', MAX_CAPTURED_BYTES + 1, words);
    if (request.wellBehaved && !streamedInput(request)) return protocol.call('dc_shell_run_direct', words);
    return protocol.call('dc_shell_run_relayed', words);
  }
}

function inputWords(request: Request): [kind: string, input: string | number] {
  const streamed = streamedInput(request);
  if (streamed) return ['stream', streamed.size];
  return Buffer.isBuffer(request.stdin) ? ['inline', printfFormat(request.stdin)] : ['none', ''];
}

/** The request's input, if it is sent after the request and not inside it. */
export function streamedInput({ stdin }: Request): StreamedInput | undefined {
  if (!Buffer.isBuffer(stdin)) return stdin?.size === 0 ? undefined : stdin;
  return stdin.length > MAX_INLINE_BYTES ? { size: stdin.length, open: () => Readable.from([stdin]) } : undefined;
}
