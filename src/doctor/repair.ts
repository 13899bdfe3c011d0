import { setTimeout as sleep } from 'node:timers/promises';
import type { Doctor, StepOutcome } from './doctor.ts';
import { concerns, type Finding, type HostHealth, isAmong, stepsOf } from './findings.ts';

const RECHECK_MS = 3000;

export interface StepReport {
  readonly host: string;
  readonly finding: Finding;
  readonly outcome: StepOutcome['outcome'] | 'skipped';
  readonly reason: string;
}

export interface RepairHooks {
  /** Wraps the work that changes a host, as opposed to the checks around it. */
  changing<T>(host: string, work: () => Promise<T>): Promise<T>;
  stepped(report: StepReport): void;
  waiting(what: string): void;
}

/** Takes the steps that were agreed to, one host at a time, and goes on only while the cluster is no worse for them. */
export class Repair {
  health: readonly HostHealth[];
  private readonly reports = new Map<Finding, StepReport>();
  private halt: string | undefined;

  constructor(
    private readonly doctor: Doctor,
    private readonly plan: readonly HostHealth[],
    private readonly isChosen: (finding: Finding) => boolean,
    private readonly waitSeconds: number,
    private readonly hooks: RepairHooks,
  ) {
    this.health = plan;
  }

  get steps(): StepReport[] {
    return [...this.reports.values()];
  }

  /** `isStale`: time has passed since the plan was made. */
  async carryOut(isStale: boolean): Promise<void> {
    if (isStale) await this.examine();
    for (const host of this.plan) await this.visit(host.name, stepsOf(host).filter(this.isChosen));
    // A member that was brought back later may have made room for a step that quorum forbade.
    const steps = this.steps;
    const lastDone = steps.findLastIndex(({ outcome }) => outcome === 'done');
    const refused = steps.filter(({ outcome }, index) => outcome === 'refused' && index < lastDone);
    if (lastDone < 0 || this.halt) return;
    await this.waitToPass(({ settles, repairable }) => settles && !repairable);
    for (const { host, finding } of refused) await this.visit(host, [finding]);
  }

  private async visit(host: string, agreed: readonly Finding[]): Promise<void> {
    const before = this.health;
    const present = before.filter(({ name }) => name === host).flatMap(stepsOf);
    const halt = this.doctor.run.isStopping ? 'The repair was interrupted.' : this.halt;
    const due = agreed.filter((finding) => !halt && present.some((other) => isSameStep(finding, other)));
    for (const finding of agreed.filter((step) => !due.includes(step))) {
      this.note({ host, finding, outcome: 'skipped', reason: halt ?? 'It is no longer found as it was in the plan.' });
    }
    if (due.length === 0) return;
    // The latest findings know best what a step restarts.
    const latest = due.map((finding) => present.find((other) => isSameStep(finding, other)) ?? finding);
    const outcomes = await this.hooks.changing(host, () => this.doctor.mend(host, latest));
    const reports = due.map((finding, index) => ({ host, finding, ...(outcomes[index] as StepOutcome) }));
    for (const report of reports) this.note(report);
    if (reports.some(({ outcome }) => outcome !== 'refused')) await this.verify(host, reports, before);
  }

  private async verify(host: string, reports: readonly StepReport[], before: readonly HostHealth[]): Promise<void> {
    const done = reports.filter(({ outcome }) => outcome === 'done').map(({ finding }) => finding);
    const earlier = before.filter(({ name }) => name === host).flatMap(concerns);
    const isNew = (finding: Finding): boolean => finding.status === 'problem' && !isAmong(earlier, finding);
    await this.examine();
    await this.waitToPass(
      (finding, on) => on === host && finding.settles && (isNew(finding) || isAmong(done, finding)),
    );
    const left = this.health.filter(({ name }) => name === host).flatMap(concerns);
    for (const finding of done.filter((step) => isAmong(left, step))) {
      this.note({ host, finding, outcome: 'failed', reason: 'The check still finds it.' });
    }
    const isWorse =
      this.doctor.isUnreachable(host) ||
      left.some(isNew) ||
      reports.some(({ outcome, finding }) => outcome === 'failed' && finding.restarts);
    if (isWorse) this.halt = `${host} is not well after its repair, so no further host was touched.`;
  }

  private async waitToPass(isAwaited: (finding: Finding, host: string) => boolean): Promise<void> {
    const deadline = Date.now() + this.waitSeconds * 1000;
    while (Date.now() < deadline && !this.doctor.run.isStopping) {
      const [awaited] = this.health.flatMap((host) =>
        concerns(host).flatMap((finding) => (isAwaited(finding, host.name) ? `${host.name}: ${finding.summary}` : [])),
      );
      if (!awaited) return;
      this.hooks.waiting(awaited);
      await sleep(RECHECK_MS);
      await this.examine();
    }
  }

  private async examine(): Promise<void> {
    this.health = await this.doctor.examine(this.plan.map(({ name }) => name));
  }

  private note(report: StepReport): void {
    this.reports.set(report.finding, report);
    this.hooks.stepped(report);
  }
}

function isSameStep(one: Finding, other: Finding): boolean {
  return isAmong([one], other) && one.given.get('repair') === other.given.get('repair');
}
