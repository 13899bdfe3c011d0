import { readFile } from 'node:fs/promises';
import type { AuditedTask } from '../engine/audit.ts';
import type { RenderWatcher, Variables } from '../engine/variables.ts';
import { fingerprint } from '../playbook/written-text.ts';
import { writtenText } from '../values/data.ts';
import type { Key, Value } from '../values/value.ts';
import type { Doubt } from './findings.ts';

const MODE_VARIABLES = ['ansible_check_mode', 'ansible_diff_mode'];
const CHANCE: Doubt = { reason: 'depends', detail: 'depends on the clock or on chance' };
const CLOCK_FACTS = /date_time|uptime_seconds/;

/**
 * How little a plan knows of a variable.
 * - `doubt`: the run's value may be any other.
 * - `partial`: the result of a planned change, to which the run only adds, such as `backup_file`.
 * - `chance`: one draw or reading of the clock, as good as the run's but not the same.
 */
export type Ignorance = 'doubt' | 'partial' | 'chance';

interface Unknown {
  /** The task that sets the variable. */
  readonly source: string;
  readonly ignorance: Ignorance;
}

function doubtOf({ source }: Unknown): Doubt {
  return { reason: 'depends', detail: `depends on the result of '${source}'` };
}

/** What one task has read, on one host. */
export class Reads {
  /** Of the first variable whose value the run may see otherwise. */
  doubt: Doubt | undefined;
  /** Of the first partial result. It counts only if the task fails. */
  partial: Doubt | undefined;
  /** Of the first value that comes from the clock or chance. It excuses no failure. */
  chance: Doubt | undefined;
  readonly variables = new Set<string>();
  /** Paths on the controller. */
  readonly files = new Set<string>();
  /** From then on, the task's register is its own result and no earlier task's. */
  hasResult = false;

  /** Which entry of `ansible_facts` a template takes is not heard, so the texts that were rendered are searched. */
  async noteClockFacts({ task, variables: { scope } }: AuditedTask): Promise<void> {
    if (this.chance || !this.variables.has('ansible_facts')) return;
    const written = [task.written, ...[...this.variables].map((name) => scope.written(name))].map(fingerprint);
    const files = await Promise.all([...this.files].map((path) => readFile(path, 'latin1').catch(() => '')));
    if ([...written, ...files].some((text) => CLOCK_FACTS.test(text))) this.chance = CHANCE;
  }
}

/** The variables whose values a plan does not know, by host. */
export class Unknowns {
  private readonly byHost = new Map<string, Map<Key, Unknown>>();
  /** Hosts that may have any further variable, each with the task that may set it. */
  private readonly openEnded = new Map<string, string>();

  add(hosts: readonly string[], names: Iterable<Key>, source: string, ignorance: Ignorance = 'doubt'): void {
    for (const name of names) {
      for (const host of hosts)
        this.byHost.set(host, (this.byHost.get(host) ?? new Map<Key, Unknown>()).set(name, { source, ignorance }));
    }
  }

  addUnnamed(hosts: readonly string[], source: string): void {
    for (const host of hosts) this.openEnded.set(host, source);
  }

  settle(hosts: readonly string[], names: Iterable<Key>): void {
    for (const name of names) for (const host of hosts) this.byHost.get(host)?.delete(name);
  }

  /** The task's variables as a plan shows them, with all that is read of them noted in `reads`. */
  watch({ batch, task, host, variables }: AuditedTask, reads: Reads): Variables {
    const register = writtenText(task.written.get('register'));
    const note = (unknown: Unknown | undefined): void => {
      if (unknown) reads[unknown.ignorance] ??= doubtOf(unknown);
    };
    const watcherOf = (owner: string): RenderWatcher => ({
      readVariable: (name) => {
        reads.variables.add(name);
        if (name.startsWith('ansible_') && CLOCK_FACTS.test(name)) reads.chance ??= CHANCE;
        if (MODE_VARIABLES.includes(name))
          reads.doubt ??= { reason: 'depends', detail: `depends on ${name}, which a plan sets` };
        if (owner === host && name === register && reads.hasResult) return;
        note(this.byHost.get(owner)?.get(name));
        const source = this.openEnded.get(owner);
        if (source && owner === host && this.mayBeSet(name, variables, task.loop !== undefined))
          note({ source, ignorance: 'doubt' });
      },
      readFile: (path) => reads.files.add(path),
      access: (kind) => {
        if (kind === 'chance') reads.chance ??= CHANCE;
      },
    });
    const added = new Map<Key, Value>([['deployctl_planning', true]]);
    // The run's own `hostvars` is shared between hosts, and hears nothing.
    if (this.byHost.size > 0)
      added.set(
        'hostvars',
        batch.run.variables.newHostvars(batch.play.folder, (owner) => [watcherOf(owner)]),
      );
    return variables.with(added).watchedBy(watcherOf(host));
  }

  /** A name that nothing defines yet, and that is neither a setting of the connection nor the loop's own. */
  private mayBeSet(name: string, { scope }: Variables, isLoop: boolean): boolean {
    if (name === 'ansible_facts') return true;
    const isOurs = /^(ansible|deployctl)_/.test(name) || (isLoop && name === 'item');
    return !isOurs && scope.lookup(name) === undefined;
  }
}
