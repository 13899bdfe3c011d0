import { type Become, BecomeError } from './contract.ts';

/** What differs between the programs that change user. */
interface Method {
  /** The words after the program's name that make it run `script` in `sh` as the user. */
  arguments(become: Become, script: string, prompt: string): string[];
  /** Whether the text so far ends in a request for the password. */
  asksForPassword(said: string, prompt: string): boolean;
}

/** su and doas choose their own prompt, in the host's language. */
const PASSWORD_PROMPT =
  /(passw|passe|contrase|senha|wachtwoord|has[lł]o|heslo|l[oö]senord|salasana|parola|пароль|密码|密碼|口令|パスワード|암호)[^\n]*[:：] ?$/i;

const NEEDS_TERMINAL = /must have a tty|must be run from a terminal|tty is required|must be a tty|no tty present/i;
const NEEDS_PASSWORD = /password is required|Auth(entication|orization) required/i;
const WRONG_PASSWORD = /Authentication fail|incorrect password|Sorry, try again/i;

const METHODS: Record<Become['method'], Method> = {
  sudo: {
    arguments({ flags = ['-H', '-S', '-n'], password, user }, script, prompt) {
      const chosen = password ? [...allowPrompt(flags), '-S', '-p', prompt] : flags;
      return [...chosen, '-u', user, '/bin/sh', '-c', script];
    },
    asksForPassword: (said, prompt) => said.endsWith(prompt) || PASSWORD_PROMPT.test(said),
  },
  su: {
    arguments: ({ flags = [], user }, script) => [...flags, user, '-c', `/bin/sh -c '${script}'`],
    asksForPassword: (said) => PASSWORD_PROMPT.test(said),
  },
  doas: {
    arguments({ flags = [], password, user }, script) {
      return [...(password ? allowPrompt(flags) : [...flags, '-n']), '-u', user, '/bin/sh', '-c', script];
    },
    asksForPassword: (said) => PASSWORD_PROMPT.test(said),
  },
};

function allowPrompt(flags: readonly string[]): string[] {
  return flags
    .map((flag) => (/^-[AbEHiknPSs]+$/.test(flag) ? flag.replaceAll('n', '') : flag))
    .filter((flag) => flag !== '-' && flag !== '--non-interactive');
}

/** The program would have worked on a terminal. */
export class TerminalNeededError extends BecomeError {}

/** The dialogue with sudo, su or doas, from its command line to the reason why it gave up. */
export class Escalation {
  private readonly method: Method;
  private readonly prompt: string;
  private passwordSent = false;

  constructor(
    private readonly become: Become,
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
  command(script: string): string[] {
    return [this.become.executable ?? this.become.method, ...this.method.arguments(this.become, script, this.prompt)];
  }

  /** The line to type in answer to what was said since the last one, if any. Throws when there is no way on. */
  answer(said: string): string | undefined {
    if (!this.method.asksForPassword(said, this.prompt)) return undefined;
    if (this.passwordSent) throw this.wrongPassword();
    if (!this.become.password) throw this.missingPassword();
    this.passwordSent = true;
    return `${this.become.password}\n`;
  }

  /** Why no shell came. */
  failure(said: string): BecomeError {
    const { method, user, password } = this.become;
    if (this.passwordSent && WRONG_PASSWORD.test(said)) return this.wrongPassword();
    if (!password && NEEDS_PASSWORD.test(said)) return this.missingPassword();
    const words = (password ? said.replaceAll(password, '********') : said).trim() || 'it gave no reason';
    const message = `Could not become ${user} with ${method}: ${words}`;
    return NEEDS_TERMINAL.test(said) ? new TerminalNeededError(message) : new BecomeError(message);
  }

  private wrongPassword(): BecomeError {
    return new BecomeError(`Incorrect ${this.become.method} password`, { hint: 'Check ansible_become_password.' });
  }

  private missingPassword(): BecomeError {
    return new BecomeError(`Missing ${this.become.method} password`, {
      hint: 'Give it with --ask-become-pass or ansible_become_password.',
    });
  }
}
