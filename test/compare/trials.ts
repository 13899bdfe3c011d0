// Holds cases against Ansible, which is asked about each only once.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Lab } from '../lab/lab.ts';
import { toolsFolder } from '../lab/tools.ts';
import { batchesOf, playBatch, STATE_PROGRAM } from './batch.ts';
import { type Answer, type Case, digestOf, idOf } from './case.ts';
import { judge, type Verdict } from './deliberate/index.ts';
import { hintsFor } from './hints/index.ts';
import { ansibleLibrary, type Runner } from './runners.ts';

const CACHE = join(toolsFolder, '..', 'compare');
const HINTS_FOLDER = fileURLToPath(new URL('hints', import.meta.url));

export interface Trial extends Verdict {
  readonly given: Case;
  readonly ansible: Answer;
  readonly ours: Answer;
}

export class Trials {
  private constructor(
    private readonly lab: Lab,
    private readonly oracle: Runner,
    private readonly tested: Runner,
    /** All that Ansible's answers depend on, besides the case and its host. */
    private readonly version: string,
  ) {}

  static async open(lab: Lab, oracle: Runner, tested: Runner): Promise<Trials> {
    mkdirSync(CACHE, { recursive: true });
    const scripts = readdirSync(HINTS_FOLDER).filter((name) => !name.endsWith('.ts'));
    const sources = [
      STATE_PROGRAM,
      join(await ansibleLibrary(), 'release.py'),
      ...scripts.map((name) => join(HINTS_FOLDER, name)),
    ].map((file) => readFileSync(file, 'utf8'));
    return new Trials(lab, oracle, tested, digestOf([sources, oracle.connection, process.env.LAB_SYSTEM]));
  }

  async of(cases: Case[]): Promise<Trial[]> {
    const distinct = [...new Map(cases.map((given) => [idOf(given), given])).values()];
    for (const batch of batchesOf(distinct.filter((given) => !existsSync(this.cacheFile(given))))) {
      const answers = await playBatch(batch, this.oracle, this.lab);
      for (const [index, given] of batch.entries()) this.remember(given, answers[index] as Answer);
    }
    const trials = new Map<string, Trial>();
    for (const batch of batchesOf(distinct)) {
      const answers = await playBatch(batch, this.tested, this.lab);
      for (const [index, given] of batch.entries()) {
        const [ansible, ours] = [JSON.parse(readFileSync(this.cacheFile(given), 'utf8')), answers[index] as Answer];
        trials.set(idOf(given), { given, ansible, ours, ...judge(given, ansible, ours) });
      }
    }
    return cases.map((given) => trials.get(idOf(given)) as Trial);
  }

  private cacheFile(given: Case): string {
    const { host, prepare, overSsh } = hintsFor(given.module);
    return join(CACHE, `${digestOf([this.version, host, prepare?.toString(), overSsh, given])}.json`);
  }

  private remember(given: Case, answer: Answer): void {
    const partial = `${this.cacheFile(given)}.${process.pid}`;
    writeFileSync(partial, JSON.stringify(answer));
    renameSync(partial, this.cacheFile(given));
  }
}
