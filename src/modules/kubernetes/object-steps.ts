import { UserError } from '../../errors.ts';
import type { Change } from '../../host/contract.ts';
import { NoAnswerError } from '../../kube/api-error.ts';
import type { Cluster } from '../../kube/cluster.ts';
import { describeObject, nameOf, textAt } from '../../kube/fields.ts';
import { UnreachableError } from '../../transport/contract.ts';
import type { PlainObject } from '../../values/plain.ts';
import type { Dict } from '../../values/value.ts';
import { type ModuleContext, ModuleFailure, type Plan } from '../contract.ts';
import { objectChange } from './object-change.ts';
import { type Intent, ObjectStep } from './object-step.ts';

/** The objects of one `k8s` task. As in Ansible, each is written and waited for before the next. */
export class ObjectSteps {
  private readonly steps: ObjectStep[] = [];
  private readonly changes: Change[] = [];
  private readonly changing = new Set<string>();
  /** The results in order: steps, and objects that were passed over. */
  private readonly results: (() => PlainObject)[] = [];
  private waitedFor = 0;
  private wrote = false;

  constructor(
    private readonly cluster: Cluster,
    private readonly intent: Intent & { readonly continueOnError: boolean },
    private readonly context: ModuleContext,
  ) {}

  passOver(msg: string): void {
    this.results.push(() => ({ changed: false, msg, result: {} }));
  }

  async add(definition: Dict): Promise<void> {
    const step = new ObjectStep(this.cluster, definition, this.intent);
    const position = this.steps.push(step) - 1;
    this.results.push(() => step.result());
    await this.attempt(step, () => this.preview(step));
    const identity = describeObject(step.definition);
    // A second definition of one object was judged against what the first is about to replace.
    const repeated = this.changing.has(identity) && !this.context.checkMode;
    if (step.error || !(step.outcome.changed || repeated)) return;
    this.changing.add(identity);
    this.changes.push(this.changeFor(step, position, repeated));
  }

  plan(): Plan {
    return {
      changes: this.changes,
      result: async (applied) => {
        if (applied) await this.waitForSteps(this.steps.length);
        this.warnOfUnpatched();
        const results = this.results.map((result) => result());
        const [only] = results;
        if (only && results.length === 1) return only;
        return { changed: results.some((result) => result.changed), result: { results } };
      },
    };
  }

  private async preview(step: ObjectStep): Promise<void> {
    const { checkMode, diffMode, host } = this.context;
    try {
      await step.preview(checkMode || diffMode || host.access.undo !== undefined);
    } catch (error) {
      // Earlier objects may be what this one needs. Its real write will tell.
      if (checkMode || this.changes.length === 0 || !isObjectError(error)) throw error;
      step.assumeChange();
    }
  }

  private changeFor(step: ObjectStep, position: number, repeated: boolean): Change {
    return objectChange({
      cluster: this.cluster,
      verb: step.method ?? 'update',
      object: step.definition,
      hidden: this.intent.hidden,
      preview: async () => {
        if (this.context.checkMode || (step.judged && !repeated)) return step.outcome;
        await this.waitForSteps(position);
        await this.attempt(step, () => step.previewInTurn());
        return step.outcome;
      },
      perform: async () => {
        await this.waitForSteps(position);
        const outcome = await this.attempt(step, () => step.perform());
        this.wrote ||= outcome?.changed ?? false;
        return outcome;
      },
    });
  }

  private async waitForSteps(end: number): Promise<void> {
    for (const step of this.steps.slice(this.waitedFor, end)) await this.attempt(step, () => step.wait());
    this.waitedFor = end;
  }

  private async attempt<T>(step: ObjectStep, action: () => Promise<T>): Promise<T | undefined> {
    try {
      return await action();
    } catch (error) {
      if (!isObjectError(error)) throw error;
      if (!this.intent.continueOnError) {
        const result = error instanceof ModuleFailure ? error.result : {};
        throw new ModuleFailure(error.message, { ...result, changed: this.wrote }, error.hint);
      }
      step.error = error;
      return undefined;
    }
  }

  private warnOfUnpatched(): void {
    for (const { definition, method, error } of this.steps) {
      if (method || error) continue;
      this.context.warn(
        `resource 'kind=${textAt(definition, 'kind')},name=${nameOf(definition)}' was not found but will not be created as 'state' parameter has been set to 'patched'`,
      );
    }
  }
}

/** A fault of one object, as opposed to the loss of the host or of the server. */
function isObjectError(error: unknown): error is UserError {
  return error instanceof UserError && !(error instanceof UnreachableError || error instanceof NoAnswerError);
}
