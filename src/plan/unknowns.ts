import { readFile } from 'node:fs/promises';
import type { AuditedTask } from '../engine/audit.ts';
import { isConnectionVariable } from '../engine/fallback-variables.ts';
import type { RenderWatcher, Variables } from '../engine/variables.ts';
import { fingerprint } from '../playbook/written-text.ts';
import { writtenText } from '../values/data.ts';
import type { Key, Value } from '../values/value.ts';
import type { Doubt } from './findings.ts';

const MODE_VARIABLE = /\bansible_(check|diff)_mode\b/;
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

  /** Takes the name of a variable, or a text that may hold one. */
  noteMode(text: string): void {
    const [name] = MODE_VARIABLE.exec(text) ?? [];
    if (name) this.doubt ??= { reason: 'depends', detail: `depends on ${name}, which a plan sets` };
  }

  /** Which entry of `ansible_facts` or `hostvars` a template takes is not heard, so the rendered texts are searched. */
  async noteEntries({ task, variables: { scope } }: AuditedTask): Promise<void> {
    if (!this.variables.has('ansible_facts') && !this.variables.has('hostvars')) return;
    const written = [task.written, ...[...this.variables].map((name) => scope.written(name))].map(fingerprint);
    const files = await Promise.all([...this.files].map((path) => readFile(path, 'latin1').catch(() => '')));
    for (const text of [...written, ...files]) {
      if (CLOCK_FACTS.test(text)) this.chance ??= CHANCE;
      this.noteMode(/hostvars\S*[.'"]ansible_\w+_mode/.exec(text)?.[0] ?? '');
    }
  }
}

/** The variables whose values a plan does not know, by host. */
export class Unknowns {
  private readonly byHost = new Map<string, Map<Key, Unknown>>();
  /** Hosts that may have any further variable, each with the task that may set it. */
  private readonly openEnded = new Map<string, { readonly source: string; readonly overrides: boolean }>();

  add(hosts: readonly string[], names: Iterable<Key>, source: string, ignorance: Ignorance = 'doubt'): void {
    for (const name of names) {
      for (const host of hosts)
        this.byHost.set(host, (this.byHost.get(host) ?? new Map<Key, Unknown>()).set(name, { source, ignorance }));
    }
  }

  addUnnamed(hosts: readonly string[], source: string, overrides: boolean): void {
    for (const host of hosts) if (!this.openEnded.get(host)?.overrides) this.openEnded.set(host, { source, overrides });
  }

  /** The first variable that a text names and that is unknown on some host. */
  namedIn(text: string): { readonly host: string; readonly doubt: Doubt } | undefined {
    for (const name of new Set(text.match(/\w+/g)))
      for (const [host, unknowns] of this.byHost) {
        const unknown = unknowns.get(name);
        if (unknown && unknown.ignorance !== 'partial') return { host, doubt: doubtOf(unknown) };
      }
    return undefined;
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
        reads.noteMode(name);
        if (owner === host && name === register && reads.hasResult) return;
        note(this.byHost.get(owner)?.get(name));
        const open = this.openEnded.get(owner);
        if (open && this.mayBeSet(name, variables, task.loop !== undefined, open.overrides))
          note({ source: open.source, ignorance: 'doubt' });
      },
      readFile: (path) => reads.files.add(path),
      access: (kind) => {
        if (kind === 'chance') reads.chance ??= CHANCE;
      },
    });
    const added = new Map<Key, Value>([['deployctl_planning', true]]);
    // The run's own `hostvars` is shared between hosts, and hears nothing.
    if (this.byHost.size > 0 || this.openEnded.size > 0)
      added.set(
        'hostvars',
        batch.run.variables.newHostvars(batch.play.folder, (owner) => [watcherOf(owner)]),
      );
    return variables.with(added).watchedBy(watcherOf(host));
  }

  /** A name that nothing defines yet or that can be overridden, and that is neither a setting of the connection nor the loop's own. */
  private mayBeSet(name: string, { scope }: Variables, isLoop: boolean, overrides: boolean): boolean {
    if (name === 'ansible_facts' || name === 'ansible_local') return true;
    const isOurs =
      isConnectionVariable(name) || /^(ansible_(loop|index)|deployctl_)/.test(name) || (isLoop && name === 'item');
    return !isOurs && (scope.lookup(name) === undefined || (overrides && scope.written(name) !== undefined));
  }
}
