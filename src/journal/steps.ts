import type { TaskInfo } from '../engine/events.ts';
import { isFailure, type Outcome } from '../engine/outcome.ts';
import type { Secrets } from '../engine/secrets.ts';
import { taskName } from '../engine/task.ts';
import type { StartingTask, TaskJournal } from '../engine/task-journal.ts';
import type { UndoOptions } from '../host/contract.ts';
import type { Become, Target } from '../transport/contract.ts';
import { storedTarget } from '../transport/kinds.ts';
import type { Digests } from './digests.ts';
import type { AccessRecord, StepRecord, TaskMark } from './format.ts';
import { storeOutcome } from './outcomes.ts';
import type { Replay } from './replay.ts';
import { looksSecret } from './secrecy.ts';
import type { JournalWriter } from './writer.ts';

/** Writes down each task's outcome and what it was made from. */
export class StepJournal {
  private readonly accesses = new Set<string>();

  constructor(
    private readonly writer: JournalWriter,
    private readonly digests: Digests,
    private readonly secrets: readonly Secrets[],
    private readonly replay: Replay | undefined,
    private readonly run: { readonly isStopping: boolean },
  ) {}

  async begin(starting: StartingTask): Promise<TaskJournal> {
    const { task, host, hasFailed } = starting;
    const mark: Omit<TaskMark, 'task'> = {
      host: starting.isSingle ? '' : host,
      name: this.mask(taskName(task)),
      file: task.position?.file,
      text: this.digests.data(task.written),
      context: this.digests.context(task),
    };
    // What a failed host still runs, such as `always`, must run again once the failure is mended.
    const recollection = hasFailed ? undefined : await this.replay?.recall(starting, mark);
    const isKept = !hasFailed && !recollection?.isRepeat;
    const variables = new Set<string>();
    const files = new Map<string, Promise<string>>();
    const filesDigested = (): Promise<[string, string][]> =>
      Promise.all([...files].map(async ([path, digest]) => [path, await digest]));
    let isChanging = false;
    return {
      recalled: recollection?.outcome,
      hadBegunChanging: recollection?.hadBegunChanging ?? false,
      readVariable: (name) => variables.add(name),
      readFile: (path) => {
        if (isKept) files.set(path, this.digests.file(path));
      },
      filesDigested,
      changing: (info) => {
        if (isKept && !isChanging) this.writer.write({ type: 'changing', task: info.id, ...mark });
        isChanging = true;
      },
      barrier: (barrier) =>
        this.writer.write({
          type: 'barrier',
          ...barrier,
          text: looksSecret(barrier.text, []) ? '' : this.mask(barrier.text),
        }),
      reaching: (name, target, become) => this.reaching(name, target, become),
      finish: async (info, outcome) => {
        if (!isKept) return;
        const step = this.step(starting, info, outcome, variables);
        this.writer.write(Object.assign(step, mark, { files: Object.fromEntries(await filesDigested()) }));
      },
    };
  }

  private mask(text: string): string {
    return this.secrets.reduce((masked, known) => known.maskText(masked), text);
  }

  private step(
    starting: StartingTask,
    info: TaskInfo,
    outcome: Outcome,
    read: ReadonlySet<string>,
  ): Omit<StepRecord, 'host' | 'name' | 'text' | 'context' | 'files'> {
    const { task, scope } = starting;
    const failed = isFailure(outcome.status) && !outcome.ignored;
    // A task that an abort ended did not fail by itself, so no `rescue` has dealt with it.
    const isRescued = failed && outcome.status === 'failed' && starting.rescuable && !this.run.isStopping;
    const wasAborted = isFailure(outcome.status) && this.run.isStopping;
    const end = (failed || wasAborted) && !isRescued ? 'stopped' : 'finished';
    const storing = { task, isRescued, secrets: this.secrets, hasRoom: this.writer.hasRoomForDetails };
    return {
      type: 'step',
      task: info.id,
      variables: Object.fromEntries([...read].map((name) => [name, this.digests.data(scope.written(name))])),
      end: isRescued ? 'rescued' : end,
      rescuing: starting.rescuing || undefined,
      ranOn: starting.isSingle ? starting.host : undefined,
      notifications: outcome.status === 'changed' ? outcome.notifications.map((name) => this.mask(name)) : undefined,
      ...(end === 'stopped' ? {} : storeOutcome(outcome, storing)),
    };
  }

  private reaching(host: string, target: Target, become: Become | undefined): UndoOptions | undefined {
    const { id, keepsUndo } = this.writer.header;
    if (!keepsUndo) return undefined;
    const line = JSON.stringify(accessRecord(host, target, become), (key, value) =>
      // What is secret is left out, and rollback takes it from the inventory.
      key !== 'host' && typeof value === 'string' && this.mask(value) !== value ? undefined : value,
    );
    if (!this.accesses.has(line)) this.writer.write(JSON.parse(line));
    this.accesses.add(line);
    return {
      run: id,
      onUnrecorded: (summary) => this.writer.write({ type: 'unrecorded', host, summary: this.mask(summary) }),
    };
  }
}

function accessRecord(host: string, target: Target, become: Become | undefined): AccessRecord {
  const asUser = become && {
    method: become.method,
    user: become.user,
    executable: become.executable,
    flags: become.flags,
  };
  return { type: 'access', host, target: storedTarget(target), become: asUser };
}
