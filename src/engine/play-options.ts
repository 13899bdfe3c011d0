import { randomInt } from 'node:crypto';
import { ParseError, UserError } from '../errors.ts';
import type { Play } from '../playbook/model.ts';
import { positionOf, writtenText } from '../values/data.ts';
import { str } from '../values/python.ts';
import { Keywords } from './keyword-values.ts';
import type { RunSetup } from './setup.ts';
import type { VariableManager } from './variable-manager.ts';

type Strategy = 'linear' | 'free' | 'host_pinned';

/** A play's own keywords, rendered. */
export interface PlayOptions {
  readonly name: string;
  readonly strategy: Strategy;
  readonly forceHandlers: boolean;
  readonly maxFailPercentage: number | undefined;
  readonly gatherFacts: boolean | undefined;
}

/** The parts of a run that a play's keywords are rendered with. */
export interface PlayInputs {
  readonly setup: Pick<RunSetup, 'settings' | 'inventory' | 'limit'>;
  readonly variables: VariableManager;
}

const STRATEGIES: readonly Strategy[] = ['linear', 'free', 'host_pinned'];

function strategyNamed(name: string, play: Play): Strategy {
  const short = name.replace(/^(ansible\.(builtin|legacy)\.|mitogen_)/, '');
  const strategy = STRATEGIES.find((known) => known === short);
  if (strategy) return strategy;
  throw new ParseError(`The strategy '${name}' is not supported.`, {
    position: positionOf(play.written, 'strategy'),
    hint: `Use one of: ${STRATEGIES.join(', ')}.`,
  });
}

export function checkStrategy(play: Play, fallback: string): void {
  const name = play.written.get('strategy') ?? fallback;
  if (typeof name === 'string') strategyNamed(name, play);
}

async function playKeywords(run: PlayInputs, play: Play): Promise<Keywords> {
  return Keywords.own(play.written, await run.variables.forPlay(play, play.publicRoles));
}

export async function hostPatterns(run: PlayInputs, play: Play): Promise<string[]> {
  const patterns = [(await (await playKeywords(run, play)).value('hosts')) ?? []].flat().map(str);
  if (patterns.some((pattern) => pattern.trim())) return patterns;
  throw new ParseError("A play's 'hosts' cannot be empty.", { position: positionOf(play.written, 'hosts') });
}

export async function playName(run: PlayInputs, play: Play): Promise<string> {
  try {
    return (await (await playKeywords(run, play)).text('name')) || (await hostPatterns(run, play)).join(',');
  } catch (error) {
    const written = writtenText(play.written.get('name'));
    if (error instanceof UserError && written) return written;
    throw error;
  }
}

async function maxFailPercentage(play: Play, keywords: Keywords): Promise<number | undefined> {
  const text = await keywords.text('max_fail_percentage');
  if (text === undefined) return undefined;
  if (/^\s*-?\d+(\.\d+)?%?\s*$/.test(text)) return Number.parseFloat(text);
  throw new ParseError(`'max_fail_percentage' takes a number, not '${text}'.`, {
    position: positionOf(play.written, 'max_fail_percentage'),
  });
}

export async function playOptions(run: PlayInputs, play: Play): Promise<PlayOptions> {
  const keywords = await playKeywords(run, play);
  return {
    name: await playName(run, play),
    strategy: strategyNamed((await keywords.text('strategy')) ?? run.setup.settings.strategy, play),
    forceHandlers: (await keywords.flag('force_handlers')) ?? run.setup.settings.forceHandlers,
    maxFailPercentage: await maxFailPercentage(play, keywords),
    gatherFacts: await keywords.flag('gather_facts'),
  };
}

function shuffled(hosts: readonly string[]): string[] {
  const rest = [...hosts];
  return hosts.flatMap(() => rest.splice(randomInt(rest.length), 1));
}

const ORDERS: Readonly<Record<string, (hosts: readonly string[]) => readonly string[]>> = {
  inventory: (hosts) => hosts,
  reverse_inventory: (hosts) => hosts.toReversed(),
  sorted: (hosts) => hosts.toSorted(),
  reverse_sorted: (hosts) => hosts.toSorted().reverse(),
  shuffle: shuffled,
};

/** The play's hosts within `--limit`, in the inventory's order. */
export async function matchedHosts(run: PlayInputs, play: Play): Promise<readonly string[]> {
  return run.setup.limit.apply(run.setup.inventory.match(await hostPatterns(run, play)));
}

/** The same in the play's `order`. */
export async function playHosts(run: PlayInputs, play: Play): Promise<readonly string[]> {
  const name = (await (await playKeywords(run, play)).text('order')) ?? 'inventory';
  const order = Object.hasOwn(ORDERS, name) ? ORDERS[name] : undefined;
  if (order) return order(await matchedHosts(run, play));
  throw new ParseError(`'${name}' is not an order of hosts.`, {
    position: positionOf(play.written, 'order'),
    hint: `Use one of: ${Object.keys(ORDERS).join(', ')}.`,
  });
}

/** Splits the hosts by `serial`. Its last size repeats, and a size of zero or less takes all that are left. */
export async function serialBatches(
  run: PlayInputs,
  play: Play,
  hosts: readonly string[],
): Promise<(readonly string[])[]> {
  const sizes = [(await (await playKeywords(run, play)).value('serial')) ?? []].flat().map((value) => {
    const [, count, percent] = /^\s*(-?\d+(?:\.\d+)?)(%?)\s*$/.exec(str(value)) ?? [];
    if (count) return percent ? Math.floor((Number(count) * hosts.length) / 100) || 1 : Math.floor(Number(count));
    throw new ParseError(`'serial' takes numbers and percentages, not '${str(value)}'.`, {
      position: positionOf(play.written, 'serial'),
    });
  });
  const batches: (readonly string[])[] = [];
  for (let start = 0; start < hosts.length; ) {
    const size = sizes[Math.min(batches.length, sizes.length - 1)] ?? 0;
    const end = size > 0 ? start + size : hosts.length;
    batches.push(hosts.slice(start, end));
    start = end;
  }
  return batches;
}
