// Plays seeded playbooks under real Ansible and under deployctl, and reports where they differ.
import type { PlayCase } from './draft.ts';
import { generatePlay } from './generate.ts';
import { LISTED } from './listed.ts';
import { differences, observe, textsOf } from './observe.ts';
import { PlayOracle } from './oracle.ts';
import { shrink } from './shrink.ts';

/** Of this many plays, one is played under the classic rules. */
const CLASSIC_EVERY = 4;

interface Options {
  readonly seed: string;
  readonly shrink: boolean;
  readonly classic: boolean;
  /** The deployctl to test. */
  readonly cli: string;
}

interface Verdict {
  readonly found: readonly string[];
  readonly isListed: boolean;
  /** deployctl refused the playbook before it ran. */
  readonly isRefused: boolean;
}

async function judge(given: PlayCase, oracle: PlayOracle, cli: string): Promise<Verdict> {
  const command = [cli, 'run', ...(given.classic ? ['--ansible-version', '2.18'] : [])];
  const [answer, { seen, warnings }] = await Promise.all([
    oracle.answer(given),
    observe(given, (project, args) => project.start(process.execPath, [...command, ...args]).result),
  ]);
  const isRefused = !Object.keys(seen).some((subject) => subject.includes('recap'));
  const isListed = LISTED.some(({ warning }) => warning.test(warnings));
  const found = differences(answer, seen);
  if (found.length === 0 || isListed) return { found, isListed, isRefused };
  // Ansible takes its hosts' results in the order that they end. With one fork that is the inventory's.
  const inOrder = differences(await oracle.answer({ ...given, flags: [...given.flags, '--forks', '1'] }), seen);
  return { found: inOrder.length === 0 ? [] : found, isListed, isRefused };
}

/** The case as a section of a playbooks.txt in test/recorded. */
function describe(name: string, given: PlayCase, found: readonly string[]): string {
  const files = Object.entries(textsOf(given)).map(([path, text]) => `-- ${path} --\n${text}`);
  const title = `=== play ${name}${given.classic ? ', under the classic rules' : ''}`;
  return [title, `$ ${given.flags.join(' ')}`, files.join(''), ...found, ''].join('\n');
}

/** Compares the seed's plays of these numbers, and returns how many have a difference that is not listed. */
export async function comparePlays(numbers: readonly number[], options: Options): Promise<number> {
  const { seed, cli } = options;
  const oracle = new PlayOracle();
  const tally = { listed: 0, unlisted: 0 };
  try {
    for (const number of numbers) {
      const given = generatePlay(`${seed}/${number}`, options.classic && number % CLASSIC_EVERY === 0);
      const { found, isListed, isRefused } = await judge(given, oracle, cli);
      if (found.length === 0) continue;
      tally[isListed ? 'listed' : 'unlisted']++;
      if (isListed) continue;
      const stillDiffers = async (less: PlayCase): Promise<boolean> => {
        const verdict = await judge(less, oracle, cli);
        return verdict.found.length > 0 && !verdict.isListed && verdict.isRefused === isRefused;
      };
      const least = options.shrink ? await shrink(given, stillDiffers) : given;
      const left = least === given ? found : (await judge(least, oracle, cli)).found;
      console.log(describe(`${number} of seed ${seed}`, least, left));
    }
  } finally {
    oracle.close();
  }
  console.log(`${numbers.length} plays: ${tally.listed} differ as listed, ${tally.unlisted} otherwise`);
  return tally.unlisted;
}
