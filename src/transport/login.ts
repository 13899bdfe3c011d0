import type { Request } from './contract.ts';
import { type Script, ShellLibrary } from './script.ts';

const login = new ShellLibrary('transport/login.sh');

/** How long a change may go unseen if it keeps the file's old modification time, or comes from outside the run. */
const FULL_CHECK_MS = 1000;

/** Of the files in login.sh, those that sshd and PAM read once for a connection. */
const READ_FOR_CONNECTION =
  /^\/etc\/(environment |default\/|locale\.|login\.|nsswitch\.|security\/|pam\.d\/(?!su|doas))/;
const ACCOUNT = /^\/etc\/(passwd|group):/;

/** The part of a connection's state that every user's shell sees alike: not all may list a folder such as limits.d. */
export function sharedPart(state: string): string {
  return state
    .split('\n')
    .filter((line) => !/^\/etc\/security\/[^/]+\//.test(line))
    .join('\n');
}

/** Counts a run's requests that may have changed a host. One count serves all targets, since two may be one machine. */
export class Writes {
  all = 0;
  /** Users' commands that name /etc. They may have kept a file's old time, as `cp -p` does. */
  inEtc = 0;

  count(request: Request): void {
    if (request.readsOnly) return;
    this.all++;
    if (!request.wellBehaved && request.script.code.includes('/etc')) this.inEtc++;
  }
}

/** Decides how one kept shell makes sure, before a request, that a new login would give the same. */
export class LoginWatch {
  private seen = { all: -1, inEtc: 0 };
  private readAt = performance.now();

  constructor(
    private readonly loginUser: string,
    private readonly user: string,
  ) {}

  /** Makes the shell remember, and print, what it started with. */
  start(): Script {
    return login.call('dc_login_start', this.loginUser, this.user);
  }

  /** The part of what `start` printed that only a new connection renews. */
  connectionState(printed: string): string {
    const counts = (line: string): boolean =>
      ACCOUNT.test(line) ? line.split(/[:,]/).includes(this.loginUser) : READ_FOR_CONNECTION.test(line);
    // Of a group's members, only the login user matters here.
    const withoutMembers = (line: string): string => line.replace(/^(\/etc\/group:.*:).*/, '$1');
    return printed.split(/\r?\n/).filter(counts).map(withoutMembers).sort().join('\n');
  }

  /** Code that fails if the shell is out of date, unless there is no reason to look. */
  check({ all, inEtc }: Writes): Script | undefined {
    const now = performance.now();
    const isFull = inEtc !== this.seen.inEtc || now - this.readAt > FULL_CHECK_MS;
    if (!isFull && all === this.seen.all) return undefined;
    this.seen = { all, inEtc };
    if (isFull) this.readAt = now;
    return login.call('dc_login_is_current', isFull ? 'full' : 'quick', this.loginUser, this.user);
  }

  /** The last check failed, so the next must not be skipped. */
  doubt(): void {
    this.seen.all = -1;
  }
}
