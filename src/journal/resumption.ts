import type { Run } from '../engine/run.ts';
import type { Playbook } from '../playbook/model.ts';
import { carriedFrom } from './carry.ts';
import { Consent, type Permissions } from './consent.ts';
import { failedChecks } from './failed-checks.ts';
import type { Header, InventoryRecord } from './format.ts';
import { Ledger } from './ledger.ts';
import { Progress, type Work } from './progress.ts';
import { type Reader, Readers } from './readers.ts';
import { Replay } from './replay.ts';
import type { Seal } from './seal.ts';
import type { StepJournal } from './steps.ts';
import type { Journal } from './store.ts';
import { compareBoot, compareCompany, compareInventory, compareOtherRuns, withEarlierHosts } from './surroundings.ts';

/** The run to go on with. */
export interface Resuming extends Permissions {
  readonly journal: Journal;
  readonly playbooks: readonly Playbook[];
  /** The tasks of the playbooks in their order. It is called only if the journal lacks a result. */
  survey(): Promise<readonly Reader[]>;
}

export interface Resumption {
  readonly header: Header;
  readonly carried: readonly Work[];
  readonly inventory: InventoryRecord;
  replay(steps: StepJournal, seal: Seal | undefined): Replay;
}

/** Settles all that the journal alone can show to be in doubt, before anything is written or run. */
export async function prepareResumption(run: Run, resuming: Resuming, inventory: InventoryRecord): Promise<Resumption> {
  const { terminal, secrets, files } = run.setup;
  const consent = new Consent(resuming, terminal, (text) => secrets.maskText(text));
  const progress = new Progress(resuming.journal);
  const comparison = { run, playbooks: resuming.playbooks, progress, consent };
  await compareBoot(comparison);
  await compareOtherRuns(comparison);
  await compareInventory(comparison, inventory);
  await compareCompany(comparison);
  const carried = await carriedFrom(progress, consent);
  return {
    header: resuming.journal.header,
    carried,
    inventory: withEarlierHosts(inventory, resuming.journal),
    replay({ writer, digests, inputs }, seal) {
      const ledger = new Ledger(carried, writer, digests, files);
      const readers = new Readers(resuming.survey, digests, run.templates.classic);
      return new Replay(
        { ledger, readers, consent, digests, seal, events: run.events },
        inputs,
        failedChecks(progress),
      );
    },
  };
}
