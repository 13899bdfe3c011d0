// npm run record [AREA [PATTERN]]: writes down what the ansible-playbook on PATH does with the cases.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { requireProgram } from '../lab/tools.ts';
import { type Area, readAreas } from './cases.ts';
import { play } from './play.ts';

/** ansible-core 2.19 replaced the classic templating. */
const FIRST_MODERN_MINOR = 19;

async function record(area: Area, pattern: RegExp | undefined): Promise<void> {
  const cases = area.cases.filter(({ name }) => pattern?.test(name) ?? true);
  const played = await pLimit(availableParallelism()).map(cases, async (given) => {
    const { entries, output } = await play(given, (project, args) => project.ansiblePlaybook(args));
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

const banner = execFileSync(requireProgram('ansible-playbook'), ['--version'], { encoding: 'utf8' });
const isClassic = Number(/core 2\.(\d+)/.exec(banner)?.[1]) < FIRST_MODERN_MINOR;
console.log(banner.split('\n')[0]);
for (const area of areas) {
  if (area.classic === isClassic) await record(area, pattern === undefined ? undefined : new RegExp(pattern));
  else {
    console.log(
      `${area.name}: not recorded; it needs ansible-core ${area.classic ? '2.18 or older' : '2.19 or newer'}`,
    );
    if (wanted) process.exitCode = 1;
  }
}
