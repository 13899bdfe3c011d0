import { Run } from '../engine/run.ts';
import type { Reader } from '../journal/readers.ts';
import { surveyPlaybooks } from './survey.ts';

/** Every task that the playbooks may come to, with the templates that it would render. */
export async function surveyReaders(run: Run, names: readonly string[]): Promise<Reader[]> {
  // A survey uses up its run.
  const own = new Run({ ...run.setup, step: false, listener() {} }, { isSurvey: true });
  const readers: Reader[] = [];
  await surveyPlaybooks(own, names, { readsTemplates: true, onTask: (reader) => readers.push(reader) }).finally(() =>
    own.close(),
  );
  return readers;
}
