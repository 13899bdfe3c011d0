import { warnOfUnreadVariables } from '../compat/cluster-variables.ts';
import { checkIncludedContent } from '../compat/forewarn.ts';
import { runPlaybooks } from '../engine/plays.ts';
import { loadPlaybooks } from '../engine/preflight.ts';
import type { Secrets } from '../engine/secrets.ts';
import { OptionError, UserError } from '../errors.ts';
import type { Permissions } from '../journal/consent.ts';
import { JournalKeeper } from '../journal/keeper.ts';
import type { Reader } from '../journal/readers.ts';
import { jsonDocument } from '../report/json.ts';
import { formatListing, type Listing, listingFields } from '../report/listing.ts';
import { maskNotice } from '../report/mask-notice.ts';
import { standardScreen } from '../report/screen.ts';
import { Callbacks } from './callbacks.ts';
import { lockIfAsked } from './lock-option.ts';
import { openRun } from './open-run.ts';
import { jsonIndent, type OutputFlags, wantsJson } from './output-options.ts';
import { watchedPlay } from './play-output.ts';
import { rememberFlags } from './remembered-flags.ts';
import { resumedFlags, runToResume, selectsOtherTasks } from './resume.ts';
import type { PlayFlags } from './run-options.ts';
import { runReports } from './run-report.ts';

export interface RunFlags extends PlayFlags, Permissions, Listing, OutputFlags {
  readonly syntaxCheck?: boolean;
  readonly resume?: boolean;
  readonly lock?: boolean;
  readonly plan?: string;
  /** False with `--no-undo`. */
  readonly undo?: boolean;
}

export async function runCommand(given: readonly string[], typed: RunFlags, secrets: Secrets): Promise<number> {
  if (given.length === 0 && !typed.resume && typed.plan === undefined)
    throw new UserError('Name a playbook.', { hint: 'deployctl run deployctl.cluster.site -i inventory' });
  if ((typed.unsure || typed.acceptChanges) && !typed.resume)
    throw new OptionError('--unsure and --accept-changes only go with --resume.');
  const resumed = typed.resume ? runToResume(given, typed) : undefined;
  const named = given.length > 0 ? given : (resumed?.header.playbooks ?? []);
  const asked = resumed ? resumedFlags(resumed, typed) : typed;
  const approved =
    asked.plan === undefined ? undefined : await (await import('./run-plan.ts')).openPlan(asked.plan, named, asked);
  const [names, flags] = [approved?.playbooks ?? named, { ...approved?.flags, ...asked }];
  const screen = standardScreen(secrets);
  const journal = new JournalKeeper();
  const callbacks = new Callbacks(flags);
  const run = await openRun(flags, {
    ...watchedPlay(flags, secrets, (shown, settings) => [
      journal,
      callbacks.before(runReports(flags, shown, settings, journal)),
      ...(flags.isShim && /json/.test(settings.stdoutCallback) ? [maskNotice(shown, secrets)] : []),
    ]),
    playbook: names[0],
    journal,
    audit: approved?.gate,
  });
  await approved?.check(run);
  const playbooks = await loadPlaybooks(run, names);
  if (flags.syntaxCheck || flags.listHosts || flags.listTasks || flags.listTags) {
    screen.print(
      wantsJson(flags)
        ? jsonDocument(await listingFields(run, playbooks, flags), jsonIndent(flags))
        : await formatListing(run, playbooks, flags),
    );
    return 0;
  }
  await checkIncludedContent(run, playbooks);
  await warnOfUnreadVariables(run, playbooks);
  const keepsUndo = typed.undo !== false && resumed?.header.keepsUndo !== false;
  const play = (): Promise<number> => {
    if (resumed) screen.printError(`Resuming run ${resumed.header.id}.`, 'cyan');
    if (resumed && selectsOtherTasks(resumed, asked))
      run.events.warn(
        'Other --tags, --skip-tags or --start-at-task are given than before. What they leave out is not run, even the task that failed, and cannot be resumed later.',
      );
    return runPlaybooks(run, playbooks);
  };
  const { unsure, acceptChanges } = typed;
  const survey = async (): Promise<readonly Reader[]> =>
    (await import('../compat/readers.ts')).surveyReaders(run, names);
  const resuming = resumed && { journal: resumed, playbooks, survey, unsure, acceptChanges };
  return callbacks.around(run, names, async () => {
    await lockIfAsked(run, playbooks, `run ${names.join(' ')}`, flags);
    return journal.keep(run, { command: 'run', playbooks: names, keepsUndo, ...rememberFlags(flags) }, play, resuming);
  });
}
