import { UserError } from '../errors.ts';
import type { Connection } from './contract.ts';
import { ShellLibrary } from './script.ts';
import { unlessAborted } from './unless-aborted.ts';

const lock = new ShellLibrary('transport/lock.sh');

/** A lock that is not renewed for this long lapses, as when the controller's link is cut. */
const LEASE_SECONDS = 30;
const RENEWAL_MS = 5000;
/** Work goes on only while the lease is sure to have time left. */
const TRUSTED_MS = (LEASE_SECONDS * 1000) / 2;
const RELEASE_MS = 2000;

/** Who holds a lock. Every user of the host can read it, so it holds no secret. */
export interface Claim {
  readonly user: string;
  readonly controller: string;
  readonly pid: number;
  readonly since: string;
  readonly command: string;
}

export class LockedError extends UserError {}

function readClaim(marked: string): Claim[] {
  try {
    const claim = JSON.parse(Buffer.from(/([\w-]+)@/.exec(marked)?.[1] ?? '', 'base64url').toString());
    return typeof claim.since === 'string' ? [claim] : [];
  } catch {
    return [];
  }
}

/** Runs that are being turned away at this moment show too, but the holder came before them. */
function describeHolder(marks: readonly string[]): string {
  const [claim] = marks.flatMap(readClaim).sort((one, other) => one.since.localeCompare(other.since));
  if (!claim) return 'a run of another user, whose processes the host hides';
  return `${claim.user} on ${claim.controller} (process ${claim.pid}) since ${claim.since}: ${claim.command}`;
}

/** One run's lock on one host. It has a connection of its own, and ends with it. */
export class HostLock {
  private readonly claim: string;
  private holder: string | undefined;
  private renewedAt = 0;
  private renewing: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly name: string,
    private readonly connection: Connection,
    claim: Claim,
    private readonly scope = '',
  ) {
    this.claim = Buffer.from(JSON.stringify(claim)).toString('base64url');
  }

  /** Returns once the lock is held, taking it again if it was lost. It never waits for another run. */
  async hold(): Promise<void> {
    if (Date.now() - this.renewedAt > TRUSTED_MS) await this.renew();
  }

  /** The host may have rebooted. */
  doubt(): void {
    this.renewedAt = 0;
  }

  async release(): Promise<void> {
    clearInterval(this.timer);
    const { holder } = this;
    this.timer = this.holder = undefined;
    this.doubt();
    if (!holder) return;
    // A lock that cannot be reached lapses.
    await unlessAborted(this.signal('KILL', holder), AbortSignal.timeout(RELEASE_MS)).catch(() => {});
  }

  private renew(): Promise<void> {
    this.renewing ??= this.renewOrTake().finally(() => {
      this.renewing = undefined;
    });
    return this.renewing;
  }

  private async renewOrTake(): Promise<void> {
    const asked = Date.now();
    const { holder } = this;
    const isHeld = holder !== undefined && (await this.signal('USR1', holder).catch(() => false));
    const wasReleased = this.holder !== holder;
    if (wasReleased) return;
    if (!isHeld) {
      this.doubt();
      this.holder = await this.take();
    }
    this.renewedAt = asked;
    // A failure here is met again, and reported, by the next `hold`.
    this.timer ??= setInterval(() => this.renew().catch(() => {}), RENEWAL_MS).unref();
  }

  private async signal(signal: 'USR1' | 'KILL', holder: string): Promise<boolean> {
    const script = lock.call('dc_lock_signal', signal, holder, this.claim);
    return (await this.connection.request({ script, wellBehaved: true })).status === 0;
  }

  private async take(): Promise<string> {
    const script = lock.call('dc_lock_take', await lock.read(), this.scope, this.claim, LEASE_SECONDS);
    const reply = await this.connection.request({ script, wellBehaved: true });
    const [verdict, ...details] = reply.stdout.toString().trim().split(/\s+/);
    if (verdict === 'taken' && details[0]) return details[0];
    if (verdict !== 'held') throw new UserError(`${this.name} cannot be locked. ${reply.stderr}`.trim());
    throw new LockedError(`${this.name} is locked by ${describeHolder(details)}`, {
      hint: `Try again when that run has ended. The lock of a dead run lapses within ${LEASE_SECONDS} seconds.`,
    });
  }
}
