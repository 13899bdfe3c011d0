import { surveyPlaybooks } from '../compat/survey.ts';
import { EXIT } from '../engine/exit-codes.ts';
import type { Secrets } from '../engine/secrets.ts';
import { canRun, compatFields, formatCompat } from '../report/compat.ts';
import { jsonDocument } from '../report/json.ts';
import { formatWarning } from '../report/problems.ts';
import { standardScreen } from '../report/screen.ts';
import { openRun } from './open-run.ts';
import { jsonIndent, type OutputFlags, wantsJson } from './output-options.ts';
import type { PlayFlags } from './run-options.ts';

export type CompatFlags = PlayFlags & OutputFlags;

export async function compatCommand(names: readonly string[], flags: CompatFlags, secrets: Secrets): Promise<number> {
  const screen = standardScreen(secrets);
  // No host is reached, so no password is asked for and no facts are forgotten.
  const offline = { ...flags, askPass: false, askBecomePass: false, flushCache: false };
  const run = await openRun(offline, {
    isOffline: true,
    secrets,
    playbook: names[0],
    listener: () => (event) => {
      if (event.type === 'warning') screen.printError(formatWarning(event), 'purple');
    },
  });
  const survey = await surveyPlaybooks(run, names, { readsTemplates: true });
  screen.print(
    wantsJson(flags)
      ? jsonDocument(
          compatFields(survey, run.setup.ansibleVersion, (text) => secrets.maskText(text)),
          jsonIndent(flags),
        )
      : secrets.maskText(formatCompat(survey, screen.paint, Boolean(flags.verbose))),
  );
  return canRun(survey) ? EXIT.ok : EXIT.error;
}
