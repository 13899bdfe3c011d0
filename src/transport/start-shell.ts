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

/** What was last printed on one stream. Until the login is over it is a banner or a profile, and never a prompt. */
interface Voice {
  said: string;
  loggedIn: boolean;
}

/** The exchange up to the first word of the long-lived shell. */
class Greeting {
  readonly pid: Promise<number>;
  private resolve!: (pid: number) => void;
  private reject!: (error: unknown) => void;
  private readonly voices: Voice[] = [];
  private became = false;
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
    const listeners = [this.listen(channel.stdout), this.listen(channel.stderr)];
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
    return `${this.onEachStream(marks.print(LOGGED_IN))}; exec ${command}`;
  }

  private listen(stream: Channel['stdout']): () => void {
    const voice = { said: '', loggedIn: false };
    this.voices.push(voice);
    const reader = new FrameReader(this.marks, {
      data: (chunk) => this.hear(voice, chunk),
      mark: (word) => this.advance(voice, word),
    });
    const push = (chunk: Buffer): void => reader.push(chunk);
    stream.on('data', push);
    return () => stream.off('data', push);
  }

  private hear(voice: Voice, chunk: Buffer): void {
    voice.said = (voice.said + chunk.toString()).slice(-MAX_SAID_CHARACTERS);
    if (!voice.loggedIn || this.became) return;
    try {
      const answer = this.escalation?.answer(voice.said);
      if (answer === undefined) return;
      voice.said = '';
      this.channel.stdin.write(answer);
    } catch (error) {
      this.reject(error);
    }
  }

  private advance(voice: Voice, word: string): void {
    if (word === LOGGED_IN) {
      voice.loggedIn = true;
      voice.said = '';
    } else if (word === BECAME) {
      this.became = true;
      this.channel.stdin.write(`${this.onEachStream(`printf '${this.marks.format(`${READY}%d`)}' $$`)}\n`);
    } else if (--this.readiesDue === 0) {
      this.resolve(Number(word.slice(READY.length)));
    }
  }

  private onEachStream(print: string): string {
    return this.terminal ? print : `${print}; ${print} >&2`;
  }

  private giveUp(cause: string | undefined, isLinkAtFault: boolean): void {
    const said = [...this.voices.map((voice) => voice.said.trim()), cause].filter(Boolean).join('; ');
    const loggedIn = this.voices.some((voice) => voice.loggedIn);
    if (this.escalation && loggedIn && !isLinkAtFault) this.reject(this.escalation.failure(said));
    else this.reject(new UnreachableError(`No shell started on ${this.link.name}: ${said || 'the session ended'}`));
  }
}
