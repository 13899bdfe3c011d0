// npm run compare: plays seeded cases with real Ansible and with deployctl, and prints where they differ.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command } from 'commander';
import { cliFile } from '../project.ts';
import { prepareAnsible, prepareLab } from '../setup/prepare.ts';
import { TESTS } from '../setup/requirements.ts';
import type { Case } from './case.ts';
import { HINTS } from './hints/index.ts';
import { compareModules, generateCases } from './modules.ts';
import { comparePlays } from './plays/index.ts';

function readCases(file: string): Case[] {
  const lines = readFileSync(file, 'utf8').split('\n');
  return lines.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line));
}

const options = new Command('npm run compare --')
  .option('--module <names>', 'modules, with commas between them (default: all that have hints)')
  .option('--seed <seed>', 'the same seed gives the same cases', String(Date.now()))
  .option('--count <number>', 'cases for each module', Number, 20)
  .option('--cli <file>', 'the deployctl to test', (file) => resolve(file), cliFile)
  .option('--replay <file>', 'play the cases in this file, such as an earlier output, in place of new ones')
  .option('--no-shrink', 'print the cases as they were made')
  .option('--all', 'print every case that differs, not one of each sort')
  .option('--record', 'keep the printed cases, or all replayed ones, for npm test')
  .option('--ssh', 'let Ansible log in for every call, in place of the warm interpreter')
  .option('--plays <count>', 'compare this many generated plays, and modules only if --module names them', Number)
  .option('--play <number>', "compare only this one of the seed's plays", Number)
  .option('--no-classic', 'leave out the plays under the classic rules, which need ansible-core 2.17')
  .parse()
  .opts();

const numbers = options.play ? [options.play] : Array.from({ length: options.plays ?? 0 }, (_, at) => at + 1);
const hasModules = numbers.length === 0 || options.module !== undefined;
const obstacle = (hasModules ? await prepareLab(TESTS) : undefined) ?? (await prepareAnsible());
if (obstacle) throw new Error(`Nothing can be compared, because ${obstacle}.`);

if (!options.replay) console.log(`Seed ${options.seed}`);
let differing = 0;
if (hasModules) {
  const cases = options.replay
    ? readCases(options.replay)
    : await generateCases(options.module?.split(',') ?? Object.keys(HINTS), options.seed, options.count);
  differing += await compareModules(cases, !options.replay, options as Parameters<typeof compareModules>[2]);
}
if (numbers.length > 0) differing += await comparePlays(numbers, options as Parameters<typeof comparePlays>[1]);
process.exitCode = differing > 0 ? 1 : 0;
