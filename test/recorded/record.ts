// npm run record [AREA [PATTERN]]: writes down what real Ansible does with the cases.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { type Area, readAreas } from './cases.ts';
import { CLASSIC, MODERN, prepareOracle } from './oracle.ts';
import { play } from './play.ts';

async function record(area: Area, program: string, pattern: RegExp | undefined): Promise<void> {
  const cases = area.cases.filter(({ name }) => pattern?.test(name) ?? true);
  const played = await pLimit(availableParallelism()).map(cases, async (given) => {
    const { entries, output } = await play(given, (project, args) => project.ansiblePlaybook(args, {}, program));
    if (Object.values(entries).includes(undefined)) throw new Error(`'${given.name}' gave no values:\n${output}`);
    return entries;
  });
  const kept = pattern && existsSync(area.expectedFile) ? JSON.parse(readFileSync(area.expectedFile, 'utf8')) : {};
  const all = Object.assign(kept, ...played);
  const sorted = Object.keys(all)
    .sort()
    .map((name) => [name, all[name]]);
  writeFileSync(area.expectedFile, `${JSON.stringify(Object.fromEntries(sorted), null, 1)}\n`);
  console.log(`${area.name}: ${cases.length} cases recorded`);
}

const [wanted, pattern] = process.argv.slice(2);
const areas = readAreas().filter(({ name }) => wanted === undefined || name === wanted);
if (areas.length === 0) throw new Error(`There is no folder test/recorded/${wanted}.`);

for (const oracle of [MODERN, CLASSIC]) {
  const own = areas.filter(({ classic }) => classic === (oracle === CLASSIC));
  if (own.length === 0) continue;
  const program = await prepareOracle(oracle);
  console.log(`Recording from ${program}`);
  for (const area of own) await record(area, program, pattern === undefined ? undefined : new RegExp(pattern));
}
