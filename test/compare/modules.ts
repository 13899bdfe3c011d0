// The modules' part of `npm run compare`.
import { loadNative } from '../../src/modules/registry.ts';
import { Lab } from '../lab/lab.ts';
import { type Case, PHASES } from './case.ts';
import { generateCase } from './generate.ts';
import { hintsFor } from './hints/index.ts';
import { record } from './recordings.ts';
import { ansibleRunner, deployctlRunner } from './runners.ts';
import { shrink, signatureOf } from './shrink.ts';
import { type Trial, Trials } from './trials.ts';

const SHOWN_DIFFERENCES = 5;
const SHOWN_CHARACTERS = 300;

export interface ModuleOptions {
  readonly cli: string;
  readonly shrink: boolean;
  /** Print every case that differs, not one of each sort. */
  readonly all?: boolean;
  readonly record?: boolean;
  readonly ssh?: boolean;
}

export async function generateCases(modules: readonly string[], seed: string, count: number): Promise<Case[]> {
  const cases: Case[] = [];
  for (const name of modules) {
    const module = await loadNative(name);
    if (!module) throw new Error(`There is no native module '${name}'.`);
    for (let index = 0; index < count; index++) cases.push(generateCase(module, hintsFor(name), `${seed}/${index}`));
  }
  return cases;
}

function describe({ given, unlisted, ansible, ours }: Trial): string {
  const shown = (value: unknown): string => (JSON.stringify(value) ?? 'nothing').slice(0, SHOWN_CHARACTERS);
  const failures = Object.entries({ Ansible: ansible, deployctl: ours })
    .map(([name, answer]) => [name, PHASES.map((phase) => answer[phase].result).find(({ failed }) => failed)] as const)
    .flatMap(([name, result]) => (result ? `  ${name} failed: ${shown(result.msg)}` : []));
  const lines = unlisted
    .slice(0, SHOWN_DIFFERENCES)
    .map((each) => `  ${each.phase} ${each.field}: Ansible ${shown(each.ansible)}, deployctl ${shown(each.ours)}`);
  const silent = new Set(
    unlisted.flatMap(({ unwarned }) => (unwarned ? `  Listed, but without a warning: ${unwarned}` : [])),
  );
  return [JSON.stringify(given), ...lines, ...silent, ...failures].join('\n');
}

function tally(trials: Trial[]): Record<string, Record<string, number>> {
  const rows = [...new Set(trials.map(({ given }) => given.module))].map((module) => {
    const count = (test: (trial: Trial) => unknown): number =>
      trials.filter((trial) => trial.given.module === module && test(trial)).length;
    const row = {
      cases: count(() => true),
      'Ansible changed': count(({ ansible }) => ansible.first.result.changed),
      'Ansible failed': count(({ ansible }) => ansible.first.result.failed || ansible.broken),
      'set-up failed': count(({ ansible }) => ansible.setupErrors),
      listed: count(({ listed }) => listed.size),
      unlisted: count(({ unlisted }) => unlisted.length),
    };
    return [module, row];
  });
  return Object.fromEntries(rows);
}

/** Prints what differs, and gives the number of cases that do. Without `generated`, `record` keeps every case. */
export async function compareModules(cases: Case[], generated: boolean, options: ModuleOptions): Promise<number> {
  const lab = await Lab.start({ api: cases.some(({ module }) => hintsFor(module).api) });
  try {
    const trials = await Trials.open(lab, ansibleRunner(options.ssh ? 'ssh' : 'warm'), deployctlRunner(options.cli));
    const all = await trials.of(cases);
    const size = ({ given }: Trial): number => JSON.stringify(given).length;
    const differing = all.filter(signatureOf).sort((a, b) => size(a) - size(b));
    const sorts = [...new Set(differing.map(signatureOf))].sort();
    const alike = sorts.map((sort) => differing.filter((trial) => signatureOf(trial) === sort));
    const chosen = options.all ? alike.flat() : alike.flatMap((each) => each.slice(0, 1));
    const shown = options.shrink ? await shrink(chosen, trials) : chosen;
    for (const trial of shown) {
      const sort = signatureOf(trial);
      console.log(`\n${sort} (${alike[sorts.indexOf(sort)]?.length} cases)\n${describe(trial)}`);
    }
    if (options.record) (generated ? shown : all).forEach(record);
    console.table(tally(all));
    return differing.length;
  } finally {
    await lab.stop();
  }
}
