// What differs between Ansible's answer and ours.
import { LOOP_VARIABLE } from './calls.ts';
import { type Answer, type Case, type Json, PHASES, type Phase, type PhaseAnswer } from './case.ts';
import { hintsFor } from './hints/index.ts';

export interface Difference {
  readonly phase: Phase;
  /** Such as `result.stat.mode`, `result.files.0.path`, `state.PATH.owner`, or `state.PATH` if one side lacks it. */
  readonly field: string;
  readonly ansible: Json | undefined;
  readonly ours: Json | undefined;
  /** The deliberate difference that would excuse it, had the run warned. */
  readonly unwarned?: string;
}

const BACKUP_STAMP = /\.\d+\.\d{4}-\d\d-\d\d@\d\d:\d\d:\d\d~/g;
const JOB_ID = /\bj\d+\.\d+\b/g;
/** Ansible's own workings, of which nothing is on the host or in a module's documentation. */
const INTERNAL_FIELDS = ['invocation', 'exception', 'deprecations', 'attempts', 'ansible_loop_var', LOOP_VARIABLE];
/** The rest of a failure's result is wording, and whatever the module had at hand. */
const FAILURE_FIELDS = ['failed', 'changed', 'rc', 'status'];

function isTree(value: Json | undefined): value is Json[] | Record<string, Json> {
  return typeof value === 'object' && value !== null;
}

/** Without what differs from run to run. */
export function steadyAnswer({ result, state }: PhaseAnswer, module: string): PhaseAnswer {
  const { volatile = [], tidy } = hintsFor(module);
  const steadyText = (text: string): string =>
    [BACKUP_STAMP, JOB_ID, ...volatile].reduce((all, pattern) => all.replace(pattern, '<varies>'), text);
  const steady = (value: Json): Json => {
    if (!isTree(value)) return typeof value === 'string' ? steadyText(value) : value;
    if (Array.isArray(value)) return value.map(steady);
    const entries = Object.entries(value).map(([key, item]) => [steadyText(key), steady(item)] as const);
    // Two backups of one file have the same name by now, and are told apart by what they hold.
    if (new Set(entries.map(([key]) => key)).size < entries.length)
      entries.sort((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)));
    const repeats = (key: string, index: number) => entries.slice(0, index).filter(([other]) => other === key).length;
    return Object.fromEntries(entries.map(([key, item], index) => [key + "'".repeat(repeats(key, index)), item]));
  };
  const kept = steady(result) as PhaseAnswer['result'];
  for (const name of INTERNAL_FIELDS) delete kept[name];
  const warnings = [kept.warnings ?? []]
    .flat()
    .filter((warning) => !/remote_tmp|not supported or tested/.test(String(warning)));
  delete kept.warnings;
  if (warnings.length > 0) kept.warnings = '<wording>';
  tidy?.(kept);
  return { result: kept, state: steady(state) as PhaseAnswer['state'] };
}

function* unequal(field: string, ansible?: Json, ours?: Json): Generator<Omit<Difference, 'phase'>> {
  if (isTree(ansible) && isTree(ours) && Array.isArray(ansible) === Array.isArray(ours)) {
    const [left, right] = [ansible, ours] as Record<string, Json>[];
    for (const key of new Set([...Object.keys(ansible), ...Object.keys(ours)])) {
      yield* unequal(`${field}.${key}`, left?.[key], right?.[key]);
    }
  } else if (ansible !== ours) yield { field, ansible, ours };
}

function differencesIn(phase: Phase, module: string, ansible: PhaseAnswer, ours: PhaseAnswer): Difference[] {
  const [theirs, mine] = [steadyAnswer(ansible, module), steadyAnswer(ours, module)];
  const fields = (result: PhaseAnswer['result'], names: string[]): Json =>
    Object.fromEntries(names.map((name) => [name, result[name] ?? false]));
  const outcome = ['failed', 'changed', 'skipped'];
  const outcomes = [...unequal('result', fields(theirs.result, outcome), fields(mine.result, outcome))];
  const { warnings: _, ...ownFields } = phase === 'check' ? {} : mine.result;
  const compared = Object.keys({ ...theirs.result, ...ownFields }).filter((name) =>
    theirs.result.failed ? FAILURE_FIELDS.includes(name) && name in theirs.result : !outcome.includes(name),
  );
  const { volatileFields } = hintsFor(module);
  const details = compared
    .flatMap((name) => [...unequal(`result.${name}`, theirs.result[name], mine.result[name])])
    .filter((each) => each.ansible === undefined || each.ours === undefined || !volatileFields?.test(each.field));
  const all = [...outcomes, ...unequal('state', theirs.state, mine.state), ...(outcomes.length > 0 ? [] : details)];
  return all.map((difference) => ({ phase, ...difference }));
}

/** In check mode, where Ansible's modules return early, we may return more fields than they do. We may always warn. */
export function differencesOf({ module }: Case, ansible: Answer, ours: Answer): Difference[] {
  if (ansible.broken && ours.broken) return [];
  if (ansible.broken || ours.broken)
    return [{ phase: 'check', field: 'run', ansible: ansible.broken, ours: ours.broken }];
  return PHASES.flatMap((phase) => differencesIn(phase, module, ansible[phase], ours[phase]));
}
