import type { EventStream } from '../engine/event-stream.ts';
import type { Outcome } from '../engine/outcome.ts';
import type { StartingTask } from '../engine/task-journal.ts';
import { UserError } from '../errors.ts';
import type { Data } from '../values/data.ts';
import type { UserFiles } from '../vars/files.ts';
import type { Carried } from './carry.ts';
import type { Digests } from './digests.ts';
import type { StepRecord, TaskMark } from './format.ts';
import { restoreOutcome } from './outcomes.ts';

type Mark = Omit<TaskMark, 'task'>;

export interface Recollection {
  readonly outcome?: Outcome;
  /** The task has finished before, and is run again only for its result. */
  readonly isRepeat: boolean;
  readonly hadBegunChanging: boolean;
}

const REASONS = { secret: 'its result was secret', large: 'its result was too large to keep' } as const;

/**
 * Matches the tasks of a run to the steps of the run that it resumes. The playbook is played from the top, and each task
 * that has a step takes its outcome from there, which rebuilds variables, notifications and the way through blocks.
 */
export class Replay {
  private readonly unused = new Map<string, StepRecord[]>();
  private readonly unfinished: Carried['unfinished'][number][];

  constructor(
    carried: Carried,
    private readonly digests: Digests,
    private readonly files: Pick<UserFiles, 'load'>,
    private readonly events: Pick<EventStream, 'warn'>,
  ) {
    for (const step of carried.steps) {
      if (!this.unused.has(step.host)) this.unused.set(step.host, []);
      this.unused.get(step.host)?.push(step);
    }
    this.unfinished = [...carried.unfinished];
  }

  async recall(starting: StartingTask, mark: Mark): Promise<Recollection> {
    const steps = this.unused.get(mark.host) ?? [];
    const step =
      steps.find(({ text, context }) => text === mark.text && context === mark.context) ??
      (await this.edited(mark, steps));
    if (step) {
      steps.splice(steps.indexOf(step), 1);
      return this.replay(starting, mark, step);
    }
    const missed = [starting.host, '']
      .map((host) => this.unused.get(host)?.find(({ carried }) => carried === 'fixed'))
      .find(Boolean);
    if (missed)
      throw refusal(
        starting,
        `the task '${missed.name}' has been edited, moved or removed, or another now stands before it`,
      );
    const begun = this.unfinished.findIndex(
      ({ host, name, file }) => host === mark.host && name === mark.name && file === mark.file,
    );
    if (begun >= 0) this.unfinished.splice(begun, 1);
    return { isRepeat: false, hadBegunChanging: begun >= 0 };
  }

  /** Where one host stopped, others may have gone on. A task that they finished may since have been edited. */
  private async edited({ name, file, text }: Mark, steps: readonly StepRecord[]): Promise<StepRecord | undefined> {
    const namesakes = steps.filter((step) => step.carried === 'open' && step.name === name && step.file === file);
    if (namesakes.length === 0 || file === undefined) return undefined;
    const written = new Set(this.digestsIn(await this.files.load(file)));
    return namesakes.find((step) => step.text === text || !written.has(step.text));
  }

  private digestsIn(data: Data): string[] {
    if (Array.isArray(data)) return data.flatMap((item) => this.digestsIn(item));
    return data instanceof Map ? [this.digests.data(data), ...this.digestsIn([...data.values()])] : [];
  }

  private async replay(starting: StartingTask, mark: Mark, step: StepRecord): Promise<Recollection> {
    const { task } = starting;
    const repeat = { isRepeat: true, hadBegunChanging: false };
    if (step.withheld) {
      const reason = step.withheld === 'recomputed' ? undefined : REASONS[step.withheld];
      if (reason) this.events.warn(`Repeating '${step.name}', because ${reason}.`, task.position);
      return { ...repeat, hadBegunChanging: step.notifications !== undefined };
    }
    const outcome = restoreOutcome(step);
    const difference =
      step.text === mark.text && step.context === mark.context
        ? await this.changedInput(starting, step)
        : 'it has been edited';
    if (!difference) return { outcome, isRepeat: false, hadBegunChanging: false };
    // A check or a message leaves nothing behind, so it can simply be made again.
    if (starting.controllerOnly && outcome.effects.length === 0 && !task.written.has('register')) return repeat;
    if (step.carried === 'fixed')
      throw refusal(starting, `the task '${step.name}' ran on ${starting.host}, and since then ${difference}`);
    this.events.warn(
      `'${step.name}' is not repeated on the hosts that had finished it, although ${difference}.`,
      task.position,
    );
    return { outcome, isRepeat: false, hadBegunChanging: false };
  }

  private async changedInput(
    { scope, host }: StartingTask,
    { variables, files, ranOn = host }: StepRecord,
  ): Promise<string | undefined> {
    const name = Object.keys(variables).find((key) => variables[key] !== this.digests.data(scope.written(key)));
    // Another host may stand for all this time, and its variables are its own.
    if (name && ranOn === host) return `the variable '${name}' has changed`;
    for (const [path, digest] of Object.entries(files))
      if (digest !== (await this.digests.file(path))) return `the file ${path} has changed`;
    return undefined;
  }
}

function refusal({ task }: StartingTask, reason: string): UserError {
  return new UserError(`The run cannot be resumed: ${reason}.`, {
    position: task.position,
    hint: 'Undo that change, or run the playbook again without --resume.',
  });
}
