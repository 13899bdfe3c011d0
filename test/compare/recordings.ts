// Cases that once showed a fault, with Ansible's answers: one file for each module, one line for each case.
import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Answer, type Case, idOf } from './case.ts';

const FOLDER = fileURLToPath(new URL('recorded', import.meta.url));

export interface Recording {
  readonly given: Case;
  readonly ansible: Answer;
}

export function readRecordings(): Recording[] {
  const lines = readdirSync(FOLDER).flatMap((file) => readFileSync(join(FOLDER, file), 'utf8').split('\n'));
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

export function record({ given, ansible }: Recording): void {
  if (readRecordings().some((old) => idOf(old.given) === idOf(given))) return;
  // A traceback would be Ansible's own code, and deprecations are not compared.
  const line = JSON.stringify({ given, ansible }, (key, value) =>
    /^(exception|deprecations)$/.test(key) ? undefined : value,
  );
  appendFileSync(join(FOLDER, `${given.module}.jsonl`), `${line}\n`);
}
