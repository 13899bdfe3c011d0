import type { Listener } from '../engine/events.ts';
import type { JournalKeeper } from '../journal/keeper.ts';
import type { Settings } from '../playbook/settings.ts';
import { Failures } from '../report/failures.ts';
import { jsonDocument } from '../report/json.ts';
import { eventFields } from '../report/json-events.ts';
import { formatTable } from '../report/table.ts';
import { type Screen, TextReport } from '../report/text.ts';
import type { PlainObject } from '../values/plain.ts';
import { jsonIndent, type OutputFlags, wantsJson } from './output-options.ts';
import { isLive } from './play-output.ts';
import type { ProjectFlags } from './project-options.ts';

function jsonReport(flags: OutputFlags, screen: Screen, journal: JournalKeeper): Listener {
  if (flags.output === 'jsonl') return (event) => screen.print(jsonDocument(eventFields(event, journal.id)));
  const events: PlainObject[] = [];
  return (event) => {
    events.push(eventFields(event, journal.id));
    if (event.type === 'run-end') screen.print(jsonDocument({ type: 'run', events }, jsonIndent(flags)));
  };
}

function waysOn({ header }: JournalKeeper): string[][] {
  if (!header || header.checkMode) return [];
  const again = header.withheld.length > 0 ? '   (give the same -e and --ssh-*-args again)' : '';
  return [
    ['Continue:', `deployctl run --resume${again}`],
    ...(header.keepsUndo ? [['Undo:', `deployctl rollback ${header.id}`]] : []),
    ['Look back:', `deployctl report ${header.id}`],
  ];
}

/** On a terminal, what failed has scrolled away by the end. */
function closingWords(screen: Screen, journal: JournalKeeper): Listener {
  const failures = new Failures();
  return (event) => {
    failures.hear(event);
    if (event.type !== 'run-end' || event.exitCode === 0) return;
    screen.print([...failures.format(screen.paint), formatTable(waysOn(journal))].join('\n'));
  };
}

/** Those who print a run, as its flags and the terminal have it. */
export function runReports(
  flags: OutputFlags & ProjectFlags,
  screen: Screen,
  settings: Settings,
  journal: JournalKeeper,
): { hear: Listener }[] {
  if (wantsJson(flags)) return [{ hear: jsonReport(flags, screen, journal) }];
  return [new TextReport(screen, settings), ...(isLive(flags) ? [{ hear: closingWords(screen, journal) }] : [])];
}
