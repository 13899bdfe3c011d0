import { closeSync, fchmodSync, fstatSync, openSync, writeFileSync } from 'node:fs';
import { EXIT } from '../engine/exit-codes.ts';
import type { Secrets } from '../engine/secrets.ts';
import { messageOf, UserError } from '../errors.ts';
import { historyOf } from '../journal/history.ts';
import { chainOf } from '../journal/rollback.ts';
import { findJournal } from '../journal/store.ts';
import { jsonDocument } from '../report/json.ts';
import { findingsFields, findingsOf } from '../report/page/findings.ts';
import { reportPage } from '../report/page/page.ts';
import { standardScreen } from '../report/screen.ts';
import { jsonIndent, type OutputFlags, wantsJson } from './output-options.ts';
import type { ProjectFlags } from './project-options.ts';
import { selection } from './runs.ts';

export interface ReportFlags extends ProjectFlags, OutputFlags {
  readonly outFile?: string;
}

const OWNER_ONLY = 0o600;

/** A file that is there already becomes private before anything is written to it. */
function writePrivately(path: string, text: string): void {
  try {
    const file = openSync(path, 'w', OWNER_ONLY);
    if (fstatSync(file).isFile()) fchmodSync(file, OWNER_ONLY);
    writeFileSync(file, text);
    closeSync(file);
  } catch (error) {
    throw new UserError(`The page cannot be written: ${messageOf(error)}`, { hint: 'Name another file with -o.' });
  }
}

export async function reportCommand(id: string | undefined, flags: ReportFlags, secrets: Secrets): Promise<number> {
  const journal = findJournal(id, await selection(flags, secrets));
  const latest = historyOf(journal);
  const findings = findingsOf([...chainOf(journal).slice(0, -1).map(historyOf), latest]);
  const file = flags.outFile ?? `deployctl-${journal.header.id}.html`;
  writePrivately(file, reportPage(findings, latest));
  const screen = standardScreen(secrets);
  screen.print(
    wantsJson(flags)
      ? jsonDocument({ type: 'report', file, ...findingsFields(findings) }, jsonIndent(flags))
      : screen.paint(file),
  );
  return EXIT.ok;
}
