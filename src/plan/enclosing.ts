import type { Outcome } from '../engine/outcome.ts';
import type { Task } from '../playbook/model.ts';

/** Tells through which dynamic includes a task was reached. */
export class Enclosing {
  /** An inclusion's loop variables become a layer of each task that it brings in. */
  private readonly includes = new WeakMap<object, Task>();

  note(include: Task, { inclusions }: Outcome): void {
    for (const { loopVariables } of inclusions) this.includes.set(loopVariables, include);
  }

  of({ inherited }: Task): Task[] {
    return inherited.includeParameters.flatMap(({ values }) => this.includes.get(values) ?? []);
  }
}
