import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compile } from '../../compile.ts';

test('writing while planning, an unquoted command and a change that is not data do not compile', () => {
  expect(compile(join(import.meta.dirname, 'forbidden.ts'))).toBe('');
});
