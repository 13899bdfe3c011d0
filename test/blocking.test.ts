import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../src/package-root.ts';

const source = join(packageRoot, 'src');
const files = readdirSync(source, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));
const matching = (pattern: RegExp) => files.filter((file) => pattern.test(readFileSync(join(source, file), 'utf8')));

/** Where a call may block, and why no host waits for it. */
const ALLOWED = {
  'cli/': 'commands that reach no host, what is read before the first connection, and writing the output',
  'compat/': 'before the first connection',
  'preview/': 'reaches no host',
  'playbook/galaxy/': 'the collection command',
  'playbook/collections-index.ts': 'before the first connection',
  'playbook/settings-file.ts': 'before the first connection',
  'playbook/settings-kinds.ts': 'before the first connection',
  'inventory/limit.ts': 'before the first connection',
  'controller/blocking.ts': 'the helpers of those above',
  'journal/store.ts': 'before the first connection, and after the last',
  'journal/writer.ts': 'a record must be with the system before the change that it announces',
  'template/filters/password-hash.worker.ts': 'a thread of its own',
};

test('no program is run synchronously', () => {
  expect(matching(/\b(spawn|exec|execFile)Sync\b|\$\.sync|Atomics\.wait\(/)).toEqual([]);
});

test('nothing that a task reaches makes a blocking read', () => {
  const blocking = matching(
    /[a-z]Sync\b|controller\/blocking\.ts|\{[^}]*\bexpandPath\b[^}]*\} from '[^']*settings-file/,
  );
  expect(blocking.filter((file) => !Object.keys(ALLOWED).some((start) => file.startsWith(start)))).toEqual([]);
});
