import { step } from '../../controller/suspension.ts';
import type { TemplateFunction } from '../contract.ts';
import { BUILTIN_PREFIXES, Catalogue, define, type FunctionTable } from '../filters/define.ts';
import { findFilter } from '../filters/index.ts';
import { addressTests } from './addresses.ts';
import { comparisonTests } from './comparisons.ts';
import { fileTests } from './files.ts';
import { resultTests } from './results.ts';
import { textTests } from './text.ts';
import { typeTests } from './types.ts';
import { versionTests } from './version.ts';

const nameTests: FunctionTable = {
  filter: define(
    {},
    (name, _, { environment }) =>
      typeof name === 'string' &&
      Boolean(findFilter(name) ?? environment.plugins.some((source) => step(() => source.filter?.(name)))),
  ),
  test: define(
    {},
    (name, _, { environment }) =>
      typeof name === 'string' &&
      Boolean(findTest(name) ?? environment.plugins.some((source) => step(() => source.test?.(name)))),
  ),
};

const tests = new Catalogue([
  [BUILTIN_PREFIXES, comparisonTests, fileTests, nameTests, resultTests, textTests, typeTests, versionTests],
  [['ansible.utils.'], addressTests],
]);

/** A built-in test, by its short or its fully qualified name. */
export function findTest(name: string): TemplateFunction | undefined {
  return tests.all.get(name);
}

export function testNames(): string[] {
  return [...tests.all.keys()];
}
