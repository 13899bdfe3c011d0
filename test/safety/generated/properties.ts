import type { Host } from '../../lab/host.ts';
import type { Lab } from '../../lab/lab.ts';
import { searchForSecrets } from './leaks.ts';
import { planAndRun } from './planning.ts';
import { generatePlay, type Play } from './play.ts';
import { breakAndResume } from './resuming.ts';
import { rollBack } from './rolling-back.ts';
import { Trial } from './trial.ts';

const OUTPUTS = [
  ['--diff', '-v'],
  ['--diff', '-vvv'],
  ['--diff'],
  [],
  ['--diff', '--output', 'jsonl'],
  ['--diff', '--json'],
];

async function playThrough(trial: Trial): Promise<void> {
  const random = trial.random('output');
  const output = () => random.pick(OUTPUTS);
  const outputWithoutDiff = () => output().filter((flag) => flag !== '--diff');
  trial.resetHosts();
  const unbroken = await trial.deployctl(['run', 'site.yml', ...output()]);
  if (unbroken.exitCode !== 0) return trial.violate('run', 'the unbroken run failed');
  await planAndRun(trial, unbroken, outputWithoutDiff());
  trial.forgetRuns();
  const start = trial.resetHosts();
  await breakAndResume(trial, start, unbroken, output());
  await rollBack(trial, start, outputWithoutDiff());
  await searchForSecrets(trial);
}

/** Takes one play through all four properties. */
export async function tryProperties(play: Play, lab: Lab, hosts: readonly Host[]): Promise<Trial> {
  const trial = new Trial(play, lab, hosts);
  await playThrough(trial).finally(() => trial.removeFiles());
  return trial;
}

/** Leaves out each statement without which the same property still fails. */
export async function reduced(failed: Trial, lab: Lab, hosts: readonly Host[]): Promise<Trial> {
  const property = failed.violations[0]?.property;
  let smallest = failed;
  for (const statement of failed.play.statements) {
    const others = smallest.play.statements.filter((other) => other !== statement);
    if (others.length === 0) break;
    const trial = await tryProperties(generatePlay(failed.play.seed, others), lab, hosts);
    if (trial.violations.some((violation) => violation.property === property)) smallest = trial;
  }
  return smallest;
}
