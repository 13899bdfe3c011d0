import { readInclusion } from '../engine/includes.ts';
import { PlayBatch } from '../engine/play-batch.ts';
import { playHosts, playOptions } from '../engine/play-options.ts';
import { flatMapInOrder } from '../engine/promises.ts';
import type { Run } from '../engine/run.ts';
import { renderMapping } from '../engine/task-arguments.ts';
import type { Variables } from '../engine/variables.ts';
import { type Position, UserError } from '../errors.ts';
import { type Play, type Playbook, qualifiedName, type Step, type Task, tasksOf } from '../playbook/model.ts';
import { hasComputedVariableFiles } from '../playbook/precedence.ts';
import { argumentsOf } from '../playbook/task-parser.ts';
import { didYouMean } from '../suggest.ts';
import { positionOf } from '../values/data.ts';
import type { Dict } from '../values/value.ts';

/** A point at which a host's variables can be read, without running anything. */
export interface Place {
  /** `play 'Nodes'` or `role kube_vip in play 'Nodes'`; empty outside a playbook. */
  readonly owner: string;
  readonly variables: Variables;
  readonly task?: Task;
  readonly play?: Play;
}

/** Something that a run would read, and a preview could not. */
export interface Gap {
  readonly message: string;
  readonly position: Position | undefined;
}

export interface Preview {
  readonly places: readonly Place[];
  readonly gaps: readonly Gap[];
}

/** Goes through one play for one host, into the includes whose names are known beforehand. */
class Walk {
  readonly places: Place[] = [];
  readonly gaps: Gap[] = [];

  constructor(
    private readonly batch: PlayBatch,
    private readonly host: string,
  ) {}

  /** `trail` holds the includes that led here, since a file may include itself. */
  async steps(steps: readonly Step[], trail: readonly Task['written'][] = []): Promise<void> {
    const { play, options } = this.batch;
    for (const task of tasksOf(steps)) {
      const { role } = task.inherited;
      const variables = await this.batch.run.variables.forTask(this.batch, task.inherited, this.host);
      const owner = `${role ? `role ${qualifiedName(role)} in ` : ''}play '${options.name}'`;
      this.places.push({ owner, variables, task, play });
      if (task.control && task.control !== 'meta' && !trail.includes(task.written))
        await this.steps(await this.included(task, variables), [...trail, task.written]);
    }
  }

  private async included(task: Task, { templar }: Variables): Promise<readonly Step[]> {
    const { position } = task;
    const findings: UserError[] = [];
    try {
      const { named } = argumentsOf(task, { freeForm: task.control === 'include_role' ? undefined : 'file' });
      const data = new Map([...named].filter(([key]) => key !== 'apply'));
      const args: Dict = await renderMapping({ data, position }, templar, task.action);
      const { steps } = await readInclusion(this.batch, task, { args, loopVariables: new Map() }, findings);
      this.batch.run.plugins.addRoles(steps);
      return steps;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      findings.push(error);
      return [];
    } finally {
      if (findings[0])
        this.gaps.push({
          message: `This ${task.control} was not followed to the end: ${findings[0].message}`,
          position,
        });
    }
  }
}

async function previewPlay(run: Run, play: Play, host: string): Promise<Preview[]> {
  let batch: PlayBatch;
  try {
    const hosts = await playHosts(run, play);
    if (!hosts.includes(host)) return [];
    batch = new PlayBatch(run, play, await playOptions(run, play), hosts);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return [
      {
        places: [],
        gaps: [{ message: `This play was left out: ${error.message}`, position: positionOf(play.written) }],
      },
    ];
  }
  const walk = new Walk(batch, host);
  await run.variables.loadFacts([host]);
  if (hasComputedVariableFiles(play) && !run.variables.hasGatheredFacts(host)) {
    const message = 'No facts are cached, so any of these vars_files whose name needs one was left out.';
    walk.gaps.push({ message, position: positionOf(play.written, 'vars_files') });
  }
  await walk.steps([play.gatherFacts, ...play.sections.flat()]);
  await walk.steps(batch.contributions.handlers);
  return [walk];
}

/** The places of a host in the playbooks or, without any, the one outside all plays, whose `playbook_dir` is `folder`. */
export async function previewHost(
  run: Run,
  host: string,
  playbooks: readonly Playbook[],
  folder: string,
): Promise<Preview> {
  if (!run.inventory.hasHost(host)) {
    const hint =
      didYouMean(host, run.inventory.match('all')) ?? "Name one host. See them with 'deployctl inventory --graph'.";
    throw new UserError(`The inventory has no host '${host}'.`, { hint });
  }
  if (playbooks.length === 0)
    return { places: [{ owner: '', variables: await run.variables.forHost(host, folder) }], gaps: [] };
  const previews = await flatMapInOrder(
    playbooks.flatMap(({ plays }) => plays),
    (play) => previewPlay(run, play, host),
  );
  const [places, gaps] = [previews.flatMap((each) => each.places), previews.flatMap((each) => each.gaps)];
  if (places.length > 0) return { places, gaps };
  throw new UserError(`No play of ${playbooks[0]?.name} runs on ${host}.`, {
    hint: gaps[0]?.message ?? 'Leave out --playbook.',
  });
}
