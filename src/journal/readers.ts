import type { Task } from '../playbook/model.ts';
import { writtenText } from '../values/data.ts';
import type { Value } from '../values/value.ts';
import type { Digests } from './digests.ts';
import type { Ledger } from './ledger.ts';
import { holdsLost, LostValue } from './values.ts';

/** A template or an expression, and the variables that it names. */
export interface Reading {
  readonly text: string;
  readonly variables: readonly string[];
}

/** A task that the playbooks may come to, with all that it would render, also through variables and files. */
export interface Reader {
  readonly task: Task;
  readonly isHandler: boolean;
  readonly hosts: readonly string[];
  readonly readings: readonly Reading[];
}

const PATH = String.raw`(?:['"]\])?((?:\.\w+|\[['"]?\w+['"]?\])*)`;
const STATUS_TEST = String.raw`(\s+is\s+(?:not\s+)?(?:(?:un)?defined|changed?|fail(?:ed|ure)|succe(?:eded|ss|ssful)|skip(?:ped)?|(?:un)?reachable)\b)?`;

function entryAt(value: Value, key: string): Value | undefined {
  if (value instanceof Map) return value.get(key);
  return Array.isArray(value) ? value[Number(key)] : undefined;
}

/** Whether the key is a field that this result is known not to have, and no method. */
function lacks(value: Value, key: string): boolean {
  return value instanceof Map && !(value.get('unknown') instanceof LostValue) && !/^(get|items|values|copy)$/.test(key);
}

/** Whether a text may read a lost part of the variable. `result.rc` and `result is changed` read only what they name. */
function readsLost({ text }: Reading, name: string, value: Value, isWhole: boolean): boolean {
  const uses = text.matchAll(new RegExp(`\\b${name.replace(/\W/g, '.')}\\b${PATH}${STATUS_TEST}`, 'g'));
  return [...uses].some(([, path = '', test]) => {
    if (isWhole) return true;
    let reached = value;
    for (const key of path.match(/\w+/g) ?? []) {
      const entry = entryAt(reached, key);
      if (entry === undefined) return holdsLost(reached) && !lacks(reached, key);
      reached = entry;
    }
    return !(test && reached instanceof Map) && holdsLost(reached);
  });
}

/** Foresees whether the rest of a run reads what the journal does not have. It errs either way, so reading is also guarded. */
export class Readers {
  private surveyed: Promise<readonly Reader[]> | undefined;

  /** Under classic rules a variable is rendered whole, whichever part is read. */
  constructor(
    private readonly survey: () => Promise<readonly Reader[]>,
    private readonly digests: Digests,
    private readonly isClassic: boolean,
  ) {}

  /** The first task after `source` that is still to run and reads a lost part of these variables of the hosts. */
  async first(
    source: Task,
    lost: ReadonlyMap<string, Value>,
    hosts: readonly string[],
    ledger: Ledger,
  ): Promise<Task | undefined> {
    if (lost.size === 0) return undefined;
    this.surveyed ??= this.survey();
    const all = await this.surveyed;
    const { file, line } = source.position ?? {};
    const later = all.slice(
      all.findIndex(({ task: { position } }) => position?.file === file && position?.line === line) + 1,
    );
    for (const [name, value] of lost) {
      const replaced = later.findIndex(({ task }) => writtenText(task.written.get('register')) === name);
      for (const [index, reader] of later.slice(0, replaced < 0 ? undefined : replaced).entries()) {
        const uses = reader.readings.filter((reading) => readsLost(reading, name, value, this.isClassic));
        const isDirect = uses.some(({ variables }) => variables.includes(name) || variables.includes('vars'));
        const isFromAfar = uses.some(({ variables }) => variables.includes('hostvars'));
        const askers = isFromAfar ? reader.hosts : isDirect ? hosts.filter((host) => reader.hosts.includes(host)) : [];
        if (askers.some((host) => this.isAhead(later, index, host, ledger))) return reader.task;
      }
    }
    return undefined;
  }

  /** Whether the host has yet to play that task. Includes and `meta` are evaluated again in any case. */
  private isAhead(readers: readonly Reader[], index: number, host: string, ledger: Ledger): boolean {
    const textAt = (at: number): string => this.digests.data(readers[at]?.task.written);
    if (readers[index]?.task.control) return true;
    const finished = ledger.stepsOf(host);
    if ([...finished, ...ledger.stepsOf('')].some(({ text }) => text === textAt(index))) return false;
    let reached = -1;
    for (const { text } of finished) {
      const next = readers.findIndex(({ isHandler }, at) => at > reached && !isHandler && textAt(at) === text);
      reached = Math.max(reached, next);
    }
    return index > reached;
  }
}
