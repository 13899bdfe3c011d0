// Generated plays on lab hosts. docs/lab.md describes the properties and the variables.
import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { describe, expect, test } from 'vitest';
import { useLab } from '../lab/use-lab.ts';
import { generatePlay } from './generated/play.ts';
import { reduced, tryProperties } from './generated/properties.ts';
import { PLAYS_FOR_SHARES, Tally } from './generated/tally.ts';

const DEFAULT_PLAYS = 48;
/** A play that fails is played again for each of its statements. */
const TIMEOUT_MS = 900_000;

function wholeNumber(variable: string): number | undefined {
  const text = process.env[variable];
  if (text && !/^[1-9]\d*$/.test(text)) throw new Error(`${variable} must be a whole number above 0, not '${text}'`);
  return text ? Number(text) : undefined;
}

const replayed = wholeNumber('SAFETY_SEED');
const firstSeed = replayed ?? wholeNumber('SAFETY_FIRST_SEED') ?? 1;
const playCount = replayed ? 1 : (wholeNumber('SAFETY_PLAYS') ?? DEFAULT_PLAYS);
const seeds = Array.from({ length: playCount }, (_, index) => firstSeed + index);

const pairCount = Math.min(playCount, availableParallelism() + 1, 5);
// PAM is most of what a login costs.
const lab = await useLab({ hosts: Array.from({ length: 2 * pairCount }, () => ({ sshdConfig: ['UsePAM no'] })) });
const freePairs = Array.from({ length: pairCount }, (_, pair) => lab.hosts.slice(2 * pair, 2 * pair + 2));
const limit = pLimit(pairCount);
const tally = new Tally();
let failures = 0;

async function prove(seed: number): Promise<void> {
  const pair = freePairs.pop() ?? [];
  try {
    const trial = await tryProperties(generatePlay(seed), lab, pair);
    tally.add(trial);
    // One fault often fails many plays, so only the first is reduced.
    if (trial.violations.length > 0) expect.fail((++failures === 1 ? await reduced(trial, lab, pair) : trial).account);
  } finally {
    freePairs.push(pair);
  }
}

describe.concurrent('resuming, rolling back, plans and secrets hold', () => {
  test.for(seeds)('for the play of seed %i', { timeout: TIMEOUT_MS }, (seed) => limit(prove, seed));
});

test('the plays put each property to the test', () => {
  process.stdout.write(`\nSeeds ${firstSeed} to ${seeds.at(-1)}:\n${tally.format()}\n`);
  expect(tally.plays).toBe(playCount);
  if (playCount >= PLAYS_FOR_SHARES) expect(tally.tooRare()).toEqual([]);
});
