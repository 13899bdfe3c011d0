import { type Become, BecomeError } from './contract.ts';
import { type Script, sh } from './script.ts';

/** What differs between the programs that change user. */
interface Method {
  /** The words after the program's name that make it run `script` in `sh` as the user. */
  arguments(become: Become, script: string, prompt: string, terminal: boolean): string[];
  /** Whether it asks again after a wrong password, and so has another reason if it gives up. */
  readonly asksAgain: boolean;
  /** Code that succeeds if the program lets nobody in without a password. It must not count as a failed login. */
  wantsPassword?(program: string): Script;
}

/** su and doas choose their own prompt, in the host's language. */
const PASSWORD_WORDS =
  'passw|passe|contrase|senha|wachtwoord|has[lł]o|heslo|l[oö]senord|salasana|parola|пароль|密码|密碼|口令|パスワード|암호';
const PASSWORD_PROMPT = new RegExp(`(${PASSWORD_WORDS})[^\\n]*[:：] ?$`, 'i');

const METHODS: Record<Become['method'], Method> = {
  sudo: {
    arguments({ flags = ['-H', '-S', '-n'], password, user }, script, prompt) {
      const chosen = password ? [...allowPrompt(flags), '-S', '-p', prompt] : flags;
      return [...chosen, '-u', user, '/bin/sh', '-c', script];
    },
    asksAgain: true,
    wantsPassword: (program) => sh`command -v ${program} && ! ${program} -n -l`,
  },
  su: {
    arguments: ({ flags = [], user }, script) => [...flags, user, '-c', `/bin/sh -c '${script}'`],
    asksAgain: false,
  },
  doas: {
    arguments({ flags = [], user }, script, _, terminal) {
      return [...(terminal ? allowPrompt(flags) : [...flags, '-n']), '-u', user, '/bin/sh', '-c', script];
    },
    asksAgain: false,
  },
};

function allowPrompt(flags: readonly string[]): string[] {
  return flags
    .map((flag) => (/^-[AbEHiknPSs]+$/.test(flag) ? flag.replaceAll('n', '') : flag))
    .filter((flag) => flag !== '-' && flag !== '--non-interactive');
}

/** The program ended without asking anything. It may want a terminal, or a password that it was told not to ask for. */
export class RefusedUnasked extends BecomeError {}

export function passwordTest({ method, executable, password }: Become): Script | undefined {
  return password ? undefined : METHODS[method].wantsPassword?.(executable ?? method);
}

export function missingPassword({ method }: Become, detail?: string): BecomeError {
  return new BecomeError(`Missing ${method} password${detail ? `. ${detail}` : ''}`, {
    hint: 'Give it with --ask-become-pass or ansible_become_password.',
  });
}

/** The dialogue with sudo, su or doas, from its command line to the reason why it gave up. */
export class Escalation {
  private readonly method: Method;
  private readonly prompt: string;
  private passwordSent = false;
  private usesOurPrompt = false;

  constructor(
    readonly become: Become,
    tag: string,
  ) {
    this.method = METHODS[become.method];
    this.prompt = `[deployctl ${tag}] password:`;
  }

  /** doas reads passwords from a terminal only. */
  get needsTerminal(): boolean {
    return this.become.method === 'doas' && Boolean(this.become.password);
  }

  /** `script` must hold no single quote. */
  command(script: string, terminal: boolean): string[] {
    const { become, prompt } = this;
    return [become.executable ?? become.method, ...this.method.arguments(become, script, prompt, terminal)];
  }

  /** The line to type in answer to what was said since the last one, if any. Throws when there is no way on. */
  answer(said: string): string | undefined {
    // sudo-rs puts words of its own around the prompt that it is given.
    if (said.includes(this.prompt)) this.usesOurPrompt = true;
    else if (this.usesOurPrompt || !PASSWORD_PROMPT.test(said)) return undefined;
    if (this.passwordSent) throw this.wrongPassword();
    if (!this.become.password) throw missingPassword(this.become);
    this.passwordSent = true;
    return `${this.become.password}\n`;
  }

  /** Why no shell came. What the program said is passed on, and decides nothing. */
  failure(said: string, hasEnded: boolean): BecomeError {
    const { method, user, password } = this.become;
    const words = (password ? said.replaceAll(password, '********') : said).trim() || 'it gave no reason';
    if (hasEnded && this.passwordSent && !this.method.asksAgain) {
      return this.wrongPassword(`, or no right to become ${user}: ${words}`);
    }
    const message = `Could not become ${user} with ${method}: ${words}`;
    return hasEnded && !this.passwordSent ? new RefusedUnasked(message) : new BecomeError(message);
  }

  private wrongPassword(more = ''): BecomeError {
    return new BecomeError(`Incorrect ${this.become.method} password${more}`, {
      hint: 'Check ansible_become_password.',
    });
  }
}
