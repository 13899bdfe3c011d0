import { type NamedTarget, targetsOf } from '../engine/locks.ts';
import { playOn } from '../engine/plays.ts';
import { loadPlaybooks } from '../engine/preflight.ts';
import { Roster } from '../engine/roster.ts';
import type { Run } from '../engine/run.ts';
import { UserError } from '../errors.ts';
import type { Play } from '../playbook/model.ts';
import { dictFromPlain } from '../values/plain.ts';
import { str } from '../values/python.ts';
import { type Dict, isDict } from '../values/value.ts';
import type { CheckEvents } from './check-events.ts';
import { type Finding, findingFrom, type HostHealth } from './findings.ts';

export const REPAIR_PLAYBOOK = 'deployctl.cluster.repair';

export interface StepOutcome {
  readonly outcome: 'done' | 'refused' | 'failed';
  readonly reason: string;
}

/** Plays the bundled playbook's three plays, each on the hosts that it is wanted on, and reads what the roles found. */
export class Doctor {
  private roster = new Roster();

  private constructor(
    readonly run: Run,
    private readonly checkEvents: CheckEvents,
    private readonly plays: Readonly<Record<'survey' | 'check' | 'repair', Play>>,
  ) {}

  /** The plays are played as if they stood in the current folder, where users keep their own roles and variables. */
  static async load(run: Run, checkEvents: CheckEvents): Promise<Doctor> {
    const [playbook] = await loadPlaybooks(run, [REPAIR_PLAYBOOK]);
    const [survey, check, repair] = playbook?.plays.map((play) => ({ ...play, folder: process.cwd() })) ?? [];
    if (!survey || !check || !repair) throw new UserError(`${REPAIR_PLAYBOOK} does not have its three plays.`);
    return new Doctor(run, checkEvents, { survey, check, repair });
  }

  /** The hosts of a pattern within `--limit`. No host is never a clean bill of health. */
  select(pattern: string): readonly string[] {
    const hosts = pattern.trim() ? this.run.setup.limit.apply(this.run.inventory.match(pattern)) : [];
    if (hosts.length > 0) return hosts;
    throw new UserError(`No host matches '${pattern}'.`, {
      hint: "Give the inventory with -i, and see its hosts with 'deployctl inventory --graph'.",
    });
  }

  /** The hosts of those of these groups that exist, whatever `--limit` says. */
  members(...groups: string[]): readonly string[] {
    const { inventory } = this.run;
    return [...new Set(groups.flatMap((group) => (inventory.groups().has(group) ? inventory.match(group) : [])))];
  }

  targets(hosts: readonly string[]): Promise<NamedTarget[]> {
    return targetsOf(this.run, this.plays.repair, hosts);
  }

  isUnreachable(host: string): boolean {
    return this.roster.unreachableHosts.has(host);
  }

  /** Reads only. The rest of the cluster is surveyed too, since some faults show only beside other hosts. */
  async examine(hosts: readonly string[]): Promise<HostHealth[]> {
    this.checkEvents.forget();
    // A host that failed the last round is examined again, and one that could not be reached is not.
    this.roster = new Roster(this.roster.unreachableHosts);
    const cluster = [...new Set([...hosts, ...this.members('kube_control_plane', 'kube_node', 'etcd')])];
    await playOn(this.run, this.plays.survey, cluster, this.roster);
    await playOn(this.run, this.plays.check, hosts, this.roster);
    return Promise.all(hosts.map((name) => this.healthOf(name)));
  }

  /** Gives an outcome for each step. */
  async mend(host: string, steps: readonly Finding[]): Promise<StepOutcome[]> {
    const { variables } = this.run;
    await variables.set(
      [host],
      'doctor_steps',
      steps.map(({ given }) => given),
    );
    await variables.set([host], 'doctor_outcomes', []);
    await playOn(this.run, this.plays.repair, [host], this.roster);
    const outcomes = await this.listOf(host, 'doctor_outcomes');
    return steps.map((_, index) => {
      const entry = outcomes[index];
      if (!entry) return { outcome: 'failed', reason: this.whyStopped(host) };
      return { outcome: entry.get('outcome') as StepOutcome['outcome'], reason: str(entry.get('reason') ?? '').trim() };
    });
  }

  private whyStopped(host: string): string {
    return this.checkEvents.unreachable.get(host) ?? this.checkEvents.of(host).failure ?? 'It was interrupted.';
  }

  private async listOf(host: string, variable: string): Promise<Dict[]> {
    const variables = await this.run.variables.forHost(host, process.cwd());
    // What was found before an abort is still told.
    const value = await variables.until(undefined).templar.variable(variable);
    return Array.isArray(value) ? value.filter(isDict) : [];
  }

  private async healthOf(name: string): Promise<HostHealth> {
    if (this.isUnreachable(name)) return { name, unreachable: this.whyStopped(name), findings: [] };
    const { diffs, unrun } = this.checkEvents.of(name);
    const report = await this.listOf(name, 'doctor_report');
    const gaps = [...unrun].map((task) => ({
      summary: `The command of '${task}' was not run`,
      fix: "Checks run in check mode. Give a command that only reads 'check_mode: false'.",
    }));
    const isCutShort = report.length === 0 || this.roster.hasFailed(name) || this.run.isStopping;
    const unchecked = [
      ...gaps,
      ...(isCutShort ? [{ summary: 'Not every check was made', evidence: this.whyStopped(name) }] : []),
    ];
    return {
      name,
      findings: [
        ...report.map((given) => findingFrom(given, diffs)),
        ...unchecked.map((gap) => findingFrom(dictFromPlain({ check: 'doctor', status: 'unchecked', ...gap }))),
      ],
    };
  }
}
