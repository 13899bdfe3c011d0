import { isNamedBy, refuseUnknownNames } from '../doctor/choice.ts';
import { REPAIR_PLAYBOOK } from '../doctor/doctor.ts';
import { exitCodeOfHealth, type Finding, type HostHealth, stepsOf } from '../doctor/findings.ts';
import { Repair, type StepReport } from '../doctor/repair.ts';
import type { RunEvent } from '../engine/events.ts';
import { EXIT } from '../engine/exit-codes.ts';
import { HostLocks } from '../engine/locks.ts';
import type { Secrets } from '../engine/secrets.ts';
import type { StartingTask, TaskJournal } from '../engine/task-journal.ts';
import { JournalKeeper } from '../journal/keeper.ts';
import { formatHealth, formatRepairPlan, formatStep, healthFields, stepFields } from '../report/doctor.ts';
import { type Consultation, consult, type DoctorFlags } from './doctor.ts';
import { wantsJson } from './output-options.ts';
import { rememberFlags } from './remembered-flags.ts';
import { confirm } from './terminal.ts';

export interface RepairFlags extends DoctorFlags {
  readonly yes?: boolean;
  readonly only?: readonly string[];
  /** Seconds. */
  readonly wait: number;
}

/** Records the fixes, and not the many rounds of checks between them. */
class FixJournal extends JournalKeeper {
  private isFixing = false;

  async during<T>(fix: () => Promise<T>): Promise<T> {
    this.isFixing = true;
    return fix().finally(() => {
      this.isFixing = false;
    });
  }

  override begin(starting: StartingTask): Promise<TaskJournal> | undefined {
    return this.isFixing ? super.begin(starting) : undefined;
  }

  override hear(event: RunEvent): void {
    if (this.isFixing || event.type === 'run-end') super.hear(event);
  }
}

/** Examines the hosts under their locks. */
async function makePlan({ doctor }: Consultation, pattern: string): Promise<HostHealth[]> {
  const hosts = doctor.select(pattern);
  const locks = new HostLocks(doctor.run, `repair ${pattern}`);
  await locks.take(await doctor.targets(hosts));
  const plan = await doctor.examine(hosts);
  // Two repairs of different members would each count on the other's vote.
  if (plan.flatMap(stepsOf).some(({ restarts }) => restarts === 'etcd')) {
    await locks.take(await doctor.targets(doctor.members('kube_control_plane', 'etcd')));
  }
  return plan;
}

function repairOf(
  { doctor, screen, say }: Consultation,
  plan: readonly HostHealth[],
  isChosen: (finding: Finding) => boolean,
  wait: number,
  journal: FixJournal,
): Repair {
  let awaited = '';
  return new Repair(doctor, plan, isChosen, wait, {
    changing(host, work) {
      say(screen.paint(`Repairing ${host}`));
      return journal.during(work);
    },
    stepped: (report) => say(formatStep(report, screen.paint)),
    waiting(what) {
      if (what !== awaited) say(screen.paint(`  waiting up to ${wait} s for this to pass: ${what}`, 'grey'));
      awaited = what;
    },
  });
}

function exitCodeOf(health: readonly HostHealth[], steps: readonly StepReport[]): number {
  const found = exitCodeOfHealth(health);
  return found !== EXIT.unreachable && steps.some(({ outcome }) => outcome === 'failed') ? EXIT.failed : found;
}

async function repairHosts(
  consultation: Consultation,
  pattern: string,
  flags: RepairFlags,
  journal: FixJournal,
): Promise<number> {
  const { doctor, failedFixes, screen, say, printJson } = consultation;
  const { run } = doctor;
  const { yes, wait, only = [], ...hostFlags } = flags;
  const plan = await failedFixes.withhold(await makePlan(consultation, pattern), (finding) => isNamedBy(only, finding));
  refuseUnknownNames(only, plan);
  const isChosen = (finding: Finding): boolean => only.length === 0 || isNamedBy(only, finding);
  const chosen = plan.map((host) => ({ ...host, findings: host.findings.filter(isChosen) }));
  const repair = repairOf(consultation, plan, isChosen, wait, journal);
  say(formatHealth(plan, screen.paint));
  const end = (): number => {
    const exitCode = exitCodeOf(repair.health, repair.steps);
    run.events.end(exitCode, run.isStopping);
    return exitCode;
  };
  const mend = async (): Promise<number> => {
    await repair.carryOut(!yes);
    await Promise.all(
      repair.steps.map((step) => failedFixes.note({ ...step, reason: screen.mask(step.reason) })),
    ).catch((error: Error) => say(`A fix that has failed may be offered again: ${error.message}`));
    say(`\nChecked again:\n\n${formatHealth(await failedFixes.withhold(repair.health), screen.paint)}`);
    const hasChanged = repair.steps.some(({ outcome }) => outcome === 'done' || outcome === 'failed');
    if (journal.id && hasChanged) say(`To undo the changes to files and mounts: deployctl rollback ${journal.id}`);
    return end();
  };
  const hasWork = chosen.flatMap(stepsOf).length > 0 && !run.isStopping;
  say(hasWork ? `\n${formatRepairPlan(chosen, screen.paint)}\n` : 'There is nothing for repair to do.');
  if (hasWork && !yes) await confirm('Make these repairs?');
  const description = { command: 'repair', playbooks: [REPAIR_PLAYBOOK], keepsUndo: true, ...rememberFlags(hostFlags) };
  const exitCode = hasWork ? await journal.keep(run, description, mend) : end();
  if (wantsJson(flags)) {
    const healthy = exitCodeOf(repair.health, repair.steps) === EXIT.ok;
    printJson({
      type: 'repair',
      healthy,
      run: journal.id,
      steps: repair.steps.map(stepFields),
      hosts: healthFields(await failedFixes.withhold(repair.health)),
    });
  }
  return exitCode;
}

export function repairCommand(pattern: string, flags: RepairFlags, secrets: Secrets): Promise<number> {
  const journal = new FixJournal();
  return consult(flags, secrets, (consultation) => repairHosts(consultation, pattern, flags, journal), journal);
}
