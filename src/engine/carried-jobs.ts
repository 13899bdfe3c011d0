import type { CarriedJob } from '../modules/contract.ts';
import { str } from '../values/python.ts';
import type { Dict } from '../values/value.ts';
import type { EventStream } from './event-stream.ts';
import type { TaskInfo } from './events.ts';
import { isFailure, type Outcome } from './outcome.ts';

/** The task that started a job. */
interface Starter {
  readonly info: TaskInfo;
  readonly host: string;
  readonly noLog: boolean;
}

interface Entry extends CarriedJob {
  readonly on: Starter;
  result: Dict | undefined;
  diffs: CarriedJob['diffs'];
  failure?: string;
  isCollected?: boolean;
}

/** The jobs of native modules. There is no program on the host to do their work, so the run does it beside its tasks. */
export class CarriedJobs {
  private readonly entries = new Map<string, Entry>();
  private readonly underway: Promise<void>[] = [];

  /** For `async_status`, which from here on answers for a failure. */
  collect(id: string): CarriedJob | undefined {
    const entry = this.entries.get(id);
    if (entry?.result) entry.isCollected = true;
    return entry;
  }

  /** One that still runs is kept, since the run has to wait for it. */
  forget(id: string): void {
    if (this.entries.get(id)?.result) this.entries.delete(id);
  }

  add(id: string, on: Starter, work: Promise<Outcome>): Promise<void> {
    const entry: Entry = { on, result: undefined, diffs: [] };
    this.entries.set(id, entry);
    const ending = work.then(({ result, changes, status, problem }) => {
      entry.result = result;
      entry.diffs = changes.flatMap(({ diff }) => diff ?? []);
      if (isFailure(status))
        entry.failure = on.noLog ? 'no_log hides why.' : (problem?.message ?? str(result.get('msg') ?? ''));
    });
    this.underway.push(ending);
    return ending;
  }

  /** Waits for every job, each of which has a time limit, and tells of the failures that no task has seen. */
  async finish(events: Pick<EventStream, 'warn'>, isAborted: boolean): Promise<void> {
    const warn = ({ info, host }: Starter, text: string): void =>
      events.warn(`The job of '${info.name}' on ${host} ${text}`, info.position);
    for (const { on, result } of this.entries.values())
      if (!result && !isAborted) warn(on, 'would end with the run, which waits for it.');
    await Promise.all(this.underway.splice(0));
    for (const { on, failure, isCollected } of this.entries.values())
      if (failure !== undefined && !isCollected) warn(on, `failed, and no task asked after it: ${failure}`);
    this.entries.clear();
  }
}
