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
  .parse()
  .opts();

const obstacle = (await prepareLab(TESTS)) ?? (await prepareAnsible());
if (obstacle) throw new Error(`Nothing can be compared, because ${obstacle}.`);

if (!options.replay) console.log(`Seed ${options.seed}`);
const cases = options.replay
  ? readCases(options.replay)
  : await generateCases(options.module?.split(',') ?? Object.keys(HINTS), options.seed, options.count);
const differing = await compareModules(cases, !options.replay, options as Parameters<typeof compareModules>[2]);
process.exitCode = differing > 0 ? 1 : 0;
