import { Escalation, missingPassword, passwordTest, RefusedUnasked } from './become.ts';
import { type Become, BecomeError, UnreachableError } from './contract.ts';
import { FrameReader, Marks } from './frames.ts';
import { type Channel, type Link, MAX_SAID_CHARACTERS } from './link.ts';
import { LoginWatch } from './login.ts';
import { Protocol } from './protocol.ts';
import { commandLine } from './quote.ts';
import { Definitions, Shell, type StartedShell } from './shell.ts';

/** Time for the delay that PAM adds after a wrong password, and for a busy host, on top of the link's timeout. */
const START_GRACE_SECONDS = 5;

/** Both commands mean the same to sh, csh and fish. On a terminal a plain `sh` would be interactive. */
const PLAIN_COMMAND = '/bin/sh';
const TERMINAL_COMMAND = `/bin/sh -c 'read -r line; eval "$line"'`;

/** The words of the marks that a starting shell prints. */
const LOGGED_IN = 'l';
const BECAME = 'b';
const READY = 'r';

/** Starts `sh` as the login user or as `become.user`, on a terminal if the become program works only there. */
export async function startShell(link: Link, become: Become | undefined, wantsTerminal: boolean): Promise<Shell> {
  try {
    return await greet(link, become, wantsTerminal);
  } catch (refusal) {
    if (!become || !(refusal instanceof RefusedUnasked)) throw refusal;
    const second = wantsTerminal ? refusal : await greet(link, become, true).catch((error: unknown) => error);
    if (second instanceof Shell) return second;
    if (second instanceof BecomeError && !(second instanceof RefusedUnasked)) throw second;
    const reason = second instanceof RefusedUnasked ? second : refusal;
    throw (await lacksPassword(link, become).catch(() => false)) ? missingPassword(become, reason.message) : reason;
  }
}

async function lacksPassword(link: Link, become: Become): Promise<boolean> {
  const script = passwordTest(become);
  if (!script) return false;
  const shell = await greet(link, undefined, false);
  return (await shell.run({ script }).finally(() => shell.close())).status === 0;
}

async function greet(link: Link, become: Become | undefined, wantsTerminal: boolean): Promise<Shell> {
  const marks = new Marks();
  const escalation = become && new Escalation(become, marks.token);
  const terminal = wantsTerminal || Boolean(escalation?.needsTerminal);
  const channel = await link.start(terminal ? TERMINAL_COMMAND : PLAIN_COMMAND, { terminal });
  try {
    return new Shell(await new Greeting(link, channel, marks, terminal, escalation).started);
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

/** The exchange up to the first word of the long-lived shell. All that is printed before it is skipped. */
class Greeting {
  readonly started: Promise<StartedShell>;
  private resolve!: (shell: StartedShell) => void;
  private reject!: (error: unknown) => void;
  private readonly voices: Voice[] = [];
  private readonly definitions = new Definitions();
  private readonly protocol: Protocol;
  private loginUser = '';
  /** Set once the long-lived shell runs, which then prints its `loginState`. */
  private login: LoginWatch | undefined;
  private loginState = '';
  private readiesDue: number;

  constructor(
    private readonly link: Link,
    private readonly channel: Channel,
    private readonly marks: Marks,
    private readonly terminal: boolean,
    private readonly escalation: Escalation | undefined,
  ) {
    this.protocol = new Protocol(new Marks(), terminal);
    this.readiesDue = terminal ? 1 : 2;
    const seconds = link.timeoutSeconds + START_GRACE_SECONDS;
    const timer = setTimeout(() => this.giveUp(`no answer within ${seconds} seconds`, 'timeout'), seconds * 1000);
    const listeners = [this.listen(channel.stdout), this.listen(channel.stderr)];
    this.started = new Promise<StartedShell>((resolve, reject) => {
      this.resolve = resolve;
      this.reject = reject;
    }).finally(() => {
      clearTimeout(timer);
      for (const stopListening of listeners) stopListening();
    });
    channel.ended.then((cause) => this.readiesDue > 0 && this.giveUp(cause, cause === undefined ? 'exit' : 'link'));
    channel.stdin.write(`${this.firstLine()}\n`);
  }

  private firstLine(): string {
    const { marks, terminal, escalation } = this;
    const shell = `/bin/sh -s ${marks.token}`;
    const loggedIn = this.onEachStream(`printf '${marks.format(`${LOGGED_IN}%s`)}' "\${LOGNAME:-$(id -un)}"`);
    if (!escalation) return `${loggedIn}; ${marks.print(BECAME)}; exec ${shell}`;
    // The script has no `$` and no single quote: su and `sudo -i` pass it through the other user's login shell.
    const became = `printf "${marks.format(BECAME)}"`;
    const script = terminal ? `stty raw -echo -iexten; ${became}; cat | ${shell}` : `${became}; exec ${shell}`;
    return `${loggedIn}; exec ${commandLine(escalation.command(script, terminal))}`;
  }

  private listen(stream: Channel['stdout']): () => void {
    const voice = { said: '', loggedIn: false };
    this.voices.push(voice);
    const reader = new FrameReader(this.marks, {
      data: (chunk) => {
        if (this.login && stream === this.channel.stdout) this.loginState += chunk;
        else this.hear(voice, chunk);
      },
      mark: (word) => this.advance(voice, word),
    });
    const push = (chunk: Buffer): void => reader.push(chunk);
    stream.on('data', push);
    return () => stream.off('data', push);
  }

  private hear(voice: Voice, chunk: Buffer): void {
    voice.said = (voice.said + chunk.toString()).slice(-MAX_SAID_CHARACTERS);
    if (!voice.loggedIn || this.login) return;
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
    if (word.startsWith(LOGGED_IN)) {
      this.loginUser = word.slice(LOGGED_IN.length);
      voice.loggedIn = true;
      voice.said = '';
    } else if (word === BECAME) {
      this.open().catch(this.reject);
    } else if (--this.readiesDue === 0 && this.login) {
      const { channel, protocol, definitions, login } = this;
      const identity = { pid: Number(word.slice(READY.length)), tag: this.marks.token, hostName: this.link.name };
      const connectionState = login.connectionState(this.loginState);
      this.resolve({ ...identity, channel, protocol, definitions, login, connectionState });
    }
  }

  private async open(): Promise<void> {
    this.login = new LoginWatch(this.loginUser, this.escalation?.become.user ?? this.loginUser);
    const script = this.protocol.open(this.login.start(), this.marks, READY);
    this.channel.stdin.write(await this.definitions.bytesOf(script));
  }

  private onEachStream(print: string): string {
    return this.terminal ? print : `${print}; ${print} >&2`;
  }

  private giveUp(cause: string | undefined, by: 'exit' | 'timeout' | 'link'): void {
    const said = [...this.voices.map((voice) => voice.said.trim()), cause].filter(Boolean).join('; ');
    const loggedIn = this.voices.some((voice) => voice.loggedIn);
    if (this.escalation && loggedIn && by !== 'link') this.reject(this.escalation.failure(said, by === 'exit'));
    else this.reject(new UnreachableError(`No shell started on ${this.link.name}: ${said || 'the session ended'}`));
  }
}
