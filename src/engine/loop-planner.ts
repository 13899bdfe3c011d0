import type { Access } from '../controller/suspension.ts';
import { checksItself } from '../modules/carry-out.ts';
import type { Key } from '../values/value.ts';
import type { Item } from './item.ts';
import { type PlannedCall, planCall } from './run-module.ts';
import type { RenderWatcher } from './variables.ts';

/** A shell forks more slowly the longer its request is, so larger ones would cost more for each item. */
const MAX_REACH = 250;

/** An item whose turn has come, with its module's plan if that was made together with others. */
export interface DueItem {
  readonly item: Item;
  readonly planned?: Promise<PlannedCall>;
}

/** When each thing last changed, counted in changes. */
class Changes {
  count = 0;
  /** The host, or anything else outside the variables. */
  ofWorld = 0;
  ofAnyVariable = 0;
  readonly ofVariable = new Map<Key, number>();
  /** What any item has read before its turn. */
  readonly readAhead = new Set<Key>();
}

/** An item that is rendered and planned before its turn. It may read, and is given up where it would do more. */
class Forecast implements RenderWatcher {
  item: Item | undefined;
  planned: Promise<PlannedCall> | undefined;
  state: 'ahead' | 'given up' | 'due' = 'ahead';
  private readonly madeAt: number;
  private readonly variables = new Set<string>();
  private listsVariables = false;
  private readsController = false;
  private planChecksItself = false;
  private readonly warnings: (() => void)[] = [];

  constructor(
    private readonly changes: Changes,
    private readonly register: string | undefined,
  ) {
    this.madeAt = changes.count;
  }

  /** Whether everything that it has read is as it was then. */
  get holds(): boolean {
    const { changes, madeAt } = this;
    if (this.state === 'given up') return false;
    const dependsOnWorld = this.readsController || (this.planned !== undefined && !this.planChecksItself);
    if (dependsOnWorld && changes.ofWorld > madeAt) return false;
    if (changes.ofAnyVariable <= madeAt) return true;
    return !this.listsVariables && [...this.variables].every((name) => (changes.ofVariable.get(name) ?? 0) <= madeAt);
  }

  plan(): void {
    this.planned = this.item && startPlan(this.item);
    this.planned?.then(
      ({ plan }) => {
        this.planChecksItself = checksItself(plan);
      },
      () => {},
    );
  }

  async drop(): Promise<void> {
    this.state = 'given up';
    await (await this.planned?.catch(() => undefined))?.host.release();
  }

  becomeDue(): void {
    this.state = 'due';
    for (const give of this.warnings) give();
  }

  readVariable(name: string): void {
    if (this.state === 'due') return;
    this.variables.add(name);
    this.changes.readAhead.add(name);
    // Every item sets the register anew, so nothing that follows from reading it now can be of use.
    if (name === this.register) this.giveUp();
  }

  listVariables(): void {
    this.listsVariables = true;
  }

  readFile(): void {
    this.readsController = true;
  }

  access(kind: Access): void {
    // `hostvars` remembers what it reads for the rest of the task, so there even reading early has an effect.
    if (this.state !== 'due' && (kind === 'effect' || this.variables.has('hostvars'))) this.giveUp();
    this.readsController = true;
  }

  holdWarning(give: () => void): boolean {
    if (this.state !== 'due') this.warnings.push(give);
    return this.state !== 'due';
  }

  private giveUp(): never {
    this.state = 'given up';
    throw new Error('This item must wait for its turn.');
  }
}

function startPlan({ ready }: Item): Promise<PlannedCall> | undefined {
  const planned = ready && planCall(ready.call, ready.on);
  // A failure is reported at the item's turn, unless the plan is dropped before.
  planned?.catch(() => {});
  return planned;
}

/**
 * Plans a loop's items together, so that their observations share one request, with the same result as if each were
 * planned at its turn. A forecast is used only if nothing that it really read has changed since.
 */
export class LoopPlanner {
  private readonly forecasts = new Map<number, Forecast>();
  private readonly changes = new Changes();
  /** How many items are planned together next. Once that was in vain it starts at one, and doubles. */
  private reach = MAX_REACH;

  constructor(
    private readonly count: number,
    private readonly register: string | undefined,
    /** Renders an item with the variables of this moment. The watchers hear of it in their order. */
    private readonly render: (index: number, watchers: readonly RenderWatcher[]) => Promise<Item>,
  ) {}

  async take(index: number): Promise<DueItem> {
    const forecast = this.forecasts.get(index);
    this.forecasts.delete(index);
    // A plan reads on until it is made.
    if (forecast?.holds) await forecast.planned?.catch(() => {});
    if (forecast?.holds && forecast.item) {
      forecast.becomeDue();
      return { item: forecast.item, planned: forecast.planned };
    }
    await forecast?.drop();
    const item = await this.render(index, [this.effectWatcher]);
    const later = await this.renderAhead(index + 1, Math.min(index + this.reach, this.count));
    this.reach = Math.min(this.reach * 2, MAX_REACH);
    // Rendering may wait, so planning starts only now, for all in one turn of the event loop.
    const planned = startPlan(item);
    for (const each of later) each.plan();
    return { item, planned };
  }

  /** The item whose turn it was has set these variables, and may have changed its host. */
  itemEnded(variables: Iterable<Key>, wrote: boolean): void {
    const { changes } = this;
    for (const name of variables) {
      changes.ofAnyVariable = ++changes.count;
      changes.ofVariable.set(name, changes.count);
      if (changes.readAhead.has(name)) this.reach = 1;
    }
    if (wrote) this.worldChanged();
  }

  /** For a loop that ends early. */
  async dropAll(): Promise<void> {
    await Promise.all([...this.forecasts.values()].map((forecast) => forecast.drop()));
  }

  /** A lookup such as `pipe` may change anything that a later item reads. */
  private readonly effectWatcher: RenderWatcher = {
    access: (kind) => {
      if (kind === 'effect') this.worldChanged();
    },
  };

  private worldChanged(): void {
    this.changes.ofWorld = ++this.changes.count;
    this.reach = 1;
  }

  private async renderAhead(start: number, end: number): Promise<Forecast[]> {
    const made: Forecast[] = [];
    for (let index = start; index < end; index++) {
      const earlier = this.forecasts.get(index);
      if (earlier?.state === 'given up') break;
      if (earlier?.holds) continue;
      await earlier?.drop();
      const forecast = new Forecast(this.changes, this.register);
      this.forecasts.set(index, forecast);
      forecast.item = await this.render(index, [forecast, this.effectWatcher]);
      // What this item is yet to do would outdate those after it.
      if (forecast.state === 'given up') break;
      made.push(forecast);
    }
    return made;
  }
}
