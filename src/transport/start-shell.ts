import { Escalation } from './become.ts';
import { type Become, UnreachableError } from './contract.ts';
import { FrameReader, Marks } from './frames.ts';
import { type Channel, type Link, MAX_SAID_CHARACTERS } from './link.ts';
import { commandLine } from './quote.ts';
import { Shell } from './shell.ts';

/** Time for the delay that PAM adds after a wrong password, and for a busy host, on top of the link's timeout. */
const START_GRACE_SECONDS = 5;

/** Both commands mean the same to sh, csh and fish. On a terminal a plain `sh` would be interactive. */
const PLAIN_COMMAND = '/bin/sh';
const TERMINAL_COMMAND = `/bin/sh -c 'read -r line; eval "$line"'`;

/** The words of the marks that a starting shell prints. */
const LOGGED_IN = 'l';
const BECAME = 'b';
const READY = 'r';

/** Starts `sh` as the login user or as `become.user`, and skips all that is printed before it answers. */
export async function startShell(link: Link, become: Become | undefined, wantsTerminal: boolean): Promise<Shell> {
  const marks = new Marks();
  const escalation = become && new Escalation(become, marks.token);
  const terminal = wantsTerminal || Boolean(escalation?.needsTerminal);
  const channel = await link.start(terminal ? TERMINAL_COMMAND : PLAIN_COMMAND, { terminal });
  try {
    const pid = await new Greeting(link, channel, marks, terminal, escalation).pid;
    return new Shell({ channel, pid, tag: marks.token, terminal, hostName: link.name });
  } catch (error) {
    channel.close();
    throw error;
  }
}

/** The exchange up to the first word of the long-lived shell. */
class Greeting {
  readonly pid: Promise<number>;
  private resolve!: (pid: number) => void;
  private reject!: (error: unknown) => void;
  private said = '';
  private loggedIn = false;
  private readiesDue: number;

  constructor(
    private readonly link: Link,
    private readonly channel: Channel,
    private readonly marks: Marks,
    private readonly terminal: boolean,
    private readonly escalation: Escalation | undefined,
  ) {
    this.readiesDue = terminal ? 1 : 2;
    const seconds = link.timeoutSeconds + START_GRACE_SECONDS;
    const timer = setTimeout(() => this.giveUp(`no answer within ${seconds} seconds`, false), seconds * 1000);
    const listeners = [this.listen(channel.stdout, terminal), this.listen(channel.stderr, !terminal)];
    this.pid = new Promise<number>((resolve, reject) => {
      this.resolve = resolve;
      this.reject = reject;
    }).finally(() => {
      clearTimeout(timer);
      for (const stopListening of listeners) stopListening();
    });
    channel.ended.then((cause) => this.readiesDue > 0 && this.giveUp(cause, cause !== undefined));
    channel.stdin.write(`${this.firstLine()}\n`);
  }

  private firstLine(): string {
    const { marks, terminal, escalation } = this;
    const shell = `/bin/sh -s ${marks.token}`;
    if (!escalation) return `${marks.print(BECAME)}; exec ${shell}`;
    // The script has no `$` and no single quote: su and `sudo -i` pass it through the other user's login shell.
    const became = `printf "${marks.format(BECAME)}"`;
    const script = terminal ? `stty raw -echo -iexten; ${became}; cat | ${shell}` : `${became}; exec ${shell}`;
    const command = commandLine(escalation.command(script));
    return `${marks.print(LOGGED_IN)} >&2; exec ${command}`;
  }

  /** `hasPrompts` tells the stream on which the become program speaks. */
  private listen(stream: Channel['stdout'], hasPrompts: boolean): () => void {
    const reader = new FrameReader(this.marks, {
      data: (chunk) => this.hear(chunk, hasPrompts),
      mark: (word) => this.advance(word),
    });
    const push = (chunk: Buffer): void => reader.push(chunk);
    stream.on('data', push);
    return () => stream.off('data', push);
  }

  private hear(chunk: Buffer, hasPrompts: boolean): void {
    // BusyBox's su prompts on stdout; a login profile may still be printing there, so it only counts if it is a prompt.
    const text = chunk.toString();
    if (hasPrompts || !this.loggedIn) this.said = (this.said + text).slice(-MAX_SAID_CHARACTERS);
    if (!this.loggedIn) return;
    try {
      const answer = this.escalation?.answer(hasPrompts ? this.said : text);
      if (answer === undefined) return;
      this.said = '';
      this.channel.stdin.write(answer);
    } catch (error) {
      this.reject(error);
    }
  }

  private advance(word: string): void {
    if (word === LOGGED_IN) {
      this.loggedIn = true;
      this.said = '';
    } else if (word === BECAME) {
      const ready = `printf '${this.marks.format(`${READY}%d`)}' $$`;
      this.channel.stdin.write(this.terminal ? `${ready}\n` : `${ready}; ${ready} >&2\n`);
    } else if (--this.readiesDue === 0) {
      this.resolve(Number(word.slice(READY.length)));
    }
  }

  private giveUp(cause: string | undefined, isLinkAtFault: boolean): void {
    const said = [this.said.trim(), cause].filter(Boolean).join('; ');
    if (this.escalation && this.loggedIn && !isLinkAtFault) this.reject(this.escalation.failure(said));
    else this.reject(new UnreachableError(`No shell started on ${this.link.name}: ${said || 'the session ended'}`));
  }
}
