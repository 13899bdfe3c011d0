// Holds deployctl to the answers that Ansible once gave.
import { expect, test } from 'vitest';
import { useLab } from '../lab/use-lab.ts';
import { cliFile } from '../project.ts';
import { batchesOf, playBatch } from './batch.ts';
import type { Answer } from './case.ts';
import { judge } from './deliberate/index.ts';
import { hintsFor } from './hints/index.ts';
import { readRecordings } from './recordings.ts';
import { deployctlRunner } from './runners.ts';

/** Their programs take seconds for a case, so they are not part of `npm test`. */
export const SLOW_MODULES = ['apt', 'apt_repository', 'dnf', 'package', 'helm', 'helm_repository'];

export async function testRecordings(isChosen: (module: string) => boolean): Promise<void> {
  const recordings = readRecordings().filter(({ given }) => isChosen(given.module));
  const answers = new Map(recordings.map(({ given, ansible }) => [given, ansible]));
  const lab = await useLab({ api: [...answers.keys()].some(({ module }) => hintsFor(module).api) });

  for (const batch of batchesOf([...answers.keys()])) {
    test(`as Ansible did: ${[...new Set(batch.map(({ module }) => module))].join(', ')}`, async () => {
      const ours = await playBatch(batch, deployctlRunner(cliFile), lab);
      const differing = batch
        .map((given, index) => ({ given, ...judge(given, answers.get(given) as Answer, ours[index] as Answer) }))
        .filter(({ unlisted }) => unlisted.length > 0);
      expect(differing.map(({ given, unlisted }) => ({ case: JSON.stringify(given), unlisted }))).toEqual([]);
    });
  }
}
