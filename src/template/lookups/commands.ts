import { spawnSync } from 'node:child_process';
import { UserError } from '../../errors.ts';
import { str } from '../../values/python.ts';
import { splitLines, strip } from '../../values/text.ts';
import type { Value } from '../../values/value.ts';
import { MAX_OUTPUT_SIZE } from '../limits.ts';
import { type BuiltinLookup, type LookupContext, lookup } from './lookup.ts';

function outputOf(command: Value, { searchPath, environment }: LookupContext): string {
  const { error, status, signal, stdout, stderr } = spawnSync('/bin/sh', ['-c', str(command)], {
    cwd: searchPath.playbookFolder,
    encoding: 'utf8',
    maxBuffer: MAX_OUTPUT_SIZE,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  if (error) throw new UserError(`'${str(command)}' could not be run to its end: ${error.message}`);
  if (status !== 0) throw new UserError(`'${str(command)}' returned ${status ?? signal}\n${stderr}`.trimEnd());
  if (stderr.trim()) environment.warn(stderr.trim());
  return stdout;
}

export const COMMAND_LOOKUPS: Readonly<Record<string, BuiltinLookup>> = {
  pipe: lookup({}, (terms, _, context) => terms.map((term) => strip(outputOf(term, context), null, 'right'))),
  lines: lookup({}, (terms, _, context) => terms.flatMap((term) => splitLines(outputOf(term, context)))),
};
