import { expect, test } from 'vitest';
import { useLab } from '../lab/use-lab.ts';
import { cliFile } from '../project.ts';
import { batchesOf, playBatch } from './batch.ts';
import type { Answer } from './case.ts';
import { judge } from './deliberate/index.ts';
import { hintsFor } from './hints/index.ts';
import { readRecordings } from './recordings.ts';
import { deployctlRunner } from './runners.ts';

const answers = new Map(readRecordings().map(({ given, ansible }) => [given, ansible]));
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
