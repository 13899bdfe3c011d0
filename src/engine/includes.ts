import { Findings, ParseError, UserError } from '../errors.ts';
import { inherit, variablesAt } from '../playbook/inheritance.ts';
import { BLOCK_KEYWORDS, checkKeywords, mappingAt } from '../playbook/keywords.ts';
import type { Step, Task } from '../playbook/model.ts';
import { taskLoaderFor } from '../playbook/play-loader.ts';
import { argumentsOf } from '../playbook/task-parser.ts';
import { fingerprint } from '../playbook/written-text.ts';
import type { DataMap } from '../values/data.ts';
import { str } from '../values/python.ts';
import type { Dict } from '../values/value.ts';
import type { Inclusion, Outcome } from './outcome.ts';
import type { PlayBatch } from './play-batch.ts';
import { checkSteps } from './preflight.ts';

/** Hosts that include the same thing with the same item, and so go through it in step. */
export interface IncludeGroup {
  readonly inclusion: Inclusion;
  readonly hosts: Set<string>;
}

/** Groups the hosts' inclusions, keeping each host's own order. `onConflict` hears when that is not another's. */
export function groupInclusions(outcomes: ReadonlyMap<string, Outcome>, onConflict: () => void): IncludeGroup[] {
  const groups: IncludeGroup[] = [];
  const places = new Map<string, number[]>();
  for (const [host, { inclusions, status }] of outcomes) {
    let last = -1;
    for (const inclusion of status === 'failed' ? [] : inclusions) {
      const key = fingerprint([inclusion.args, inclusion.loopVariables]);
      const known = places.get(key) ?? [];
      const place = known.find((index) => index > last) ?? groups.push({ inclusion, hosts: new Set() }) - 1;
      if (known.some((index) => index < last && !groups[index]?.hosts.has(host))) onConflict();
      if (!known.includes(place)) places.set(key, [...known, place]);
      groups[place]?.hosts.add(host);
      last = place;
    }
  }
  return groups;
}

export interface Included {
  /** The file's path or the role's name. */
  readonly source: string;
  readonly steps: readonly Step[];
  /** Whether an `import_tasks` was followed in it. */
  readonly importsTasks: boolean;
}

/** Reads what an include names. Mistakes inside it are added to `findings`. */
export async function readInclusion(
  { run, play, contributions }: Pick<PlayBatch, 'run' | 'play' | 'contributions'>,
  task: Task,
  { args, loopVariables }: { readonly args: Dict; readonly loopVariables: DataMap },
  findings: UserError[],
): Promise<Included> {
  const loader = taskLoaderFor(run.loading, play, contributions, findings);
  const { surroundings } = task;
  const own = [
    { label: `vars of ${task.control}`, values: variablesAt(task.written) },
    { label: 'loop variables', values: loopVariables, learnt: true },
  ];
  const apply = mappingAt(argumentsOf(task, { freeForm: 'file' }).named, 'apply');
  checkKeywords(apply, BLOCK_KEYWORDS, "'apply'");
  const start = { ...surroundings, includeParameters: [...surroundings.includeParameters, ...own] };
  const inherited = await inherit(
    { ...start, collections: task.inherited.collections },
    apply,
    loader.render,
    'apply vars',
  );
  const isRole = task.control === 'include_role';
  const source = isRole ? str(args.get('name') ?? args.get('role') ?? '') : await loader.findTaskFile(task, args);
  const steps = isRole
    ? [await loader.includedRole(task, args, inherited, loopVariables)]
    : await loader.loadTasks(source, inherited);
  return { source, steps, importsTasks: loader.hasImportedTasks };
}

export async function loadInclusion(batch: PlayBatch, task: Task, inclusion: Inclusion): Promise<Included> {
  const findings: UserError[] = [];
  const included = await readInclusion(batch, task, inclusion, findings);
  findings.push(...(await checkSteps(batch.run, batch.play, included.steps)));
  const Kind = findings[0] instanceof ParseError ? ParseError : UserError;
  if (findings.length > 1) throw new Kind(new Findings(findings).message, { position: findings[0]?.position });
  if (findings[0]) throw findings[0];
  return included;
}
