import { type Context, createContext, Script } from 'node:vm';
import { canWait, step, wait } from '../controller/suspension.ts';
import { inWorker } from '../controller/worker.ts';
import { type Found, runSearch, type Search } from './search.ts';

/** The most steps of backtracking that may be taken with no way to stop them: about a tenth of a second. */
const MAX_UNGUARDED_STEPS = 20_000_000;
/** How long any other search may keep the event loop before it is moved to a thread. */
const GUARDED_MILLISECONDS = 25;
/** Up to this count, a repeat is weighed as so many alternatives. */
const SHORT_REPEAT = 16;

/** An upper bound on the ways in which a pattern can be laid over a text. */
export class Effort {
  constructor(
    /** How many parts can take any length. */
    readonly openRepeats = 0,
    /** How many combinations of alternatives there are. */
    readonly choices = 1,
  ) {}

  followedBy(next: Effort): Effort {
    return new Effort(this.openRepeats + next.openRepeats, this.choices * next.choices);
  }

  or(other: Effort): Effort {
    return new Effort(Math.max(this.openRepeats, other.openRepeats), this.choices + other.choices);
  }

  repeated(least: number, most: number): Effort {
    const isFixed = this.openRepeats === 0 && this.choices === 1;
    if (most > SHORT_REPEAT) return isFixed ? new Effort(1) : new Effort(0, Number.POSITIVE_INFINITY);
    return new Effort(this.openRepeats * most, this.choices ** most * (most - least + 1));
  }

  /** The start of the match and the end of each open repeat are chosen, in order, among the text's places. */
  steps(length: number): number {
    let steps = this.choices;
    for (let cut = 1; cut <= this.openRepeats + 1 && steps <= MAX_UNGUARDED_STEPS; cut++) steps *= (length + cut) / cut;
    return steps;
  }
}

/** Made when first needed, and empty between searches. */
let sandbox: { readonly context: Context; readonly script: Script } | undefined;

function searchBriefly(search: Search): Found[] | undefined {
  sandbox ??= { context: createContext({ search: undefined }), script: new Script('search()') };
  const { context, script } = sandbox;
  context.search = () => runSearch(search);
  try {
    return script.runInContext(context, { timeout: GUARDED_MILLISECONDS });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  } finally {
    context.search = undefined;
  }
}

/** Within an evaluation, a search that could run away neither holds up the event loop nor outlasts the signal. */
export function searchGuarded(search: Search, effort: Effort): Found[] {
  if (effort.steps(search.text.length) <= MAX_UNGUARDED_STEPS || !canWait()) return runSearch(search);
  return step(() => step(searchBriefly, search) ?? wait(({ signal }) => inWorker<Found[]>('regex', search, signal)));
}
