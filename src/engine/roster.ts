import type { RoleUse } from '../playbook/model.ts';

/** Where each host stands. Nothing else knows, and only the methods here change it. */
export class Roster {
  /** These two last to the end of the run. */
  private readonly failed = new Set<string>();
  private readonly unreachable = new Set<string>();
  /** Hosts of this batch that run nothing more, unless a `rescue` or `always` takes them up. */
  private readonly halted = new Set<string>();
  /** Hosts that a `meta` task took out of this batch, or out of a role. */
  private readonly ended = new Set<string>();
  private readonly leavingRole = new Map<string, RoleUse>();
  /** Hosts of this batch whose errors were cleared; of those, the ones that had failed, and the ones that were unreachable. */
  private readonly cleared = new Set<string>();
  private readonly pardoned = new Set<string>();
  private readonly late = new Set<string>();
  /** Failed hosts that have failed again inside an `always`, where a `rescue` of its own will take that up. */
  private readonly failedAgain = new Set<string>();
  private readonly inPlay = new Map<readonly string[], string[]>();

  constructor(unreachable: Iterable<string> = []) {
    for (const host of unreachable) this.unreachable.add(host);
  }

  get anyFailed(): boolean {
    return this.failed.size > 0;
  }

  get unreachableHosts(): ReadonlySet<string> {
    return this.unreachable;
  }

  /** Whether no `rescue` has taken up the host's failure, and none will. */
  hasFailed(host: string): boolean {
    return this.failed.has(host);
  }

  isLost(host: string): boolean {
    return this.failed.has(host) || this.unreachable.has(host);
  }

  /** Whether the host runs the next task that is meant for it. */
  isActive(host: string): boolean {
    const isOut = this.halted.has(host) || this.ended.has(host) || this.unreachable.has(host);
    return !(isOut || this.leavingRole.has(host) || this.late.has(host));
  }

  /** Those that count in `ansible_play_hosts`, as one that is being rescued does. The list is kept while it holds. */
  stillInPlay(hosts: readonly string[]): string[] {
    const remaining =
      this.inPlay.get(hosts) ??
      hosts.filter((host) => !(this.isLost(host) || this.ended.has(host) || this.cleared.has(host)));
    this.inPlay.set(hosts, remaining);
    return remaining;
  }

  async duringBatch(hosts: readonly string[], play: () => Promise<void>): Promise<void> {
    for (const host of hosts) if (this.failed.has(host)) this.halted.add(host);
    await play();
    for (const host of this.halted) if (!this.pardoned.has(host)) this.failed.add(host);
    for (const standing of [this.halted, this.ended, this.leavingRole, this.cleared, this.pardoned, this.inPlay])
      standing.clear();
  }

  fail(host: string, { rescuable }: { readonly rescuable: boolean }): void {
    this.halted.add(host);
    this.pardoned.delete(host);
    if (rescuable && this.failed.has(host)) this.failedAgain.add(host);
    if (!rescuable) {
      this.failed.add(host);
      this.failedAgain.delete(host);
    }
    this.inPlay.clear();
  }

  markUnreachable(host: string): void {
    this.unreachable.add(host);
    this.inPlay.clear();
  }

  /** Takes up those of the hosts that await a `rescue`, and returns them. */
  rescue(hosts: readonly string[]): string[] {
    return hosts.filter(
      (host) =>
        (!this.failed.has(host) || this.failedAgain.delete(host)) &&
        !this.pardoned.has(host) &&
        this.halted.delete(host),
    );
  }

  /** Lets failed hosts run `always` or forced handlers, after which they have failed still. */
  async despiteFailure(hosts: readonly string[], work: () => Promise<void>): Promise<void> {
    const halted = hosts.filter((host) => this.halted.delete(host));
    const awaited = halted.filter((host) => this.failedAgain.delete(host));
    await work();
    for (const host of halted) {
      this.halted.add(host);
      this.failedAgain.delete(host);
    }
    for (const host of awaited) this.failedAgain.add(host);
  }

  endHosts(hosts: readonly string[]): void {
    for (const host of hosts) this.ended.add(host);
    this.inPlay.clear();
  }

  endRole(hosts: readonly string[], role: RoleUse): void {
    for (const host of hosts) this.leavingRole.set(host, role);
  }

  /** Whether only `meta` keeps the host from going on. */
  hasLeft(host: string): boolean {
    return (this.ended.has(host) || this.leavingRole.has(host)) && !this.isLost(host);
  }

  isLeavingRole(host: string): boolean {
    return this.leavingRole.has(host);
  }

  goOnAfterRole(hosts: readonly string[], role: RoleUse): void {
    for (const host of hosts) if (this.leavingRole.get(host) === role) this.leavingRole.delete(host);
  }

  /**
   * An unreachable host will catch up with this play. A failed one goes on after an `always` that it is in or has yet to
   * run, and else in the next play. Returns the failed ones that are not running.
   */
  clearErrors(batchHosts: readonly string[], playHosts: readonly string[]): string[] {
    const waiting = batchHosts.filter((host) => this.failed.has(host) && this.halted.has(host));
    for (const host of batchHosts) {
      if (this.isLost(host)) this.cleared.add(host);
      if (this.failed.has(host)) this.pardoned.add(host);
      else if (this.unreachable.has(host)) this.late.add(host);
    }
    for (const host of playHosts) {
      this.failed.delete(host);
      this.unreachable.delete(host);
    }
    this.inPlay.clear();
    return waiting;
  }

  goOnIfCleared(hosts: readonly string[]): void {
    for (const host of hosts) if (this.pardoned.delete(host)) this.halted.delete(host);
  }

  /** The hosts that have yet to catch up. */
  get behind(): ReadonlySet<string> {
    return this.late;
  }

  letCatchUp(hosts: readonly string[]): void {
    for (const host of hosts) this.late.delete(host);
  }
}
