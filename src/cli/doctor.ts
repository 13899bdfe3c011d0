import { CheckEvents } from '../doctor/check-events.ts';
import { Doctor } from '../doctor/doctor.ts';
import { FailedFixes } from '../doctor/failed-fixes.ts';
import { exitCodeOfHealth } from '../doctor/findings.ts';
import type { Listener } from '../engine/events.ts';
import { EXIT } from '../engine/exit-codes.ts';
import type { Secrets } from '../engine/secrets.ts';
import type { RunJournal } from '../engine/task-journal.ts';
import { formatHealth, healthFields, repairAdvice } from '../report/doctor.ts';
import { jsonDocument } from '../report/json.ts';
import { formatWarning } from '../report/problems.ts';
import { standardScreen } from '../report/screen.ts';
import type { Screen } from '../report/text.ts';
import { fromPlain, type PlainObject } from '../values/plain.ts';
import type { Dict } from '../values/value.ts';
import { watchInterrupts } from './interrupts.ts';
import { openRun } from './open-run.ts';
import { jsonIndent, type OutputFlags, wantsJson } from './output-options.ts';
import type { HostFlags } from './run-options.ts';

export interface DoctorFlags extends HostFlags, OutputFlags {}

export interface Consultation {
  readonly doctor: Doctor;
  readonly failedFixes: FailedFixes;
  readonly screen: Screen;
  /** Prints for people, on standard error where standard output is for JSON. */
  say(text: string): void;
  printJson(fields: PlainObject): void;
}

/** Opens the project for `doctor` or `repair`, and closes its connections after the work. */
export async function consult(
  flags: DoctorFlags,
  secrets: Secrets,
  work: (consultation: Consultation) => Promise<number>,
  journal?: RunJournal & { hear: Listener },
): Promise<number> {
  const checkEvents = new CheckEvents();
  const early = standardScreen(secrets);
  const run = await openRun(flags, {
    secrets,
    playbook: undefined,
    journal,
    ...watchInterrupts((message) => early.printError(`\n${message}`, 'yellow')),
    listener: () => (event) => {
      checkEvents.hear(event);
      journal?.hear(event);
      if (event.type === 'warning') early.printError(formatWarning(event), 'purple');
    },
  });
  const screen = standardScreen(secrets, wantsJson(flags) ? { noColor: true } : run.settings);
  try {
    const exitCode = await work({
      doctor: await Doctor.load(run, checkEvents),
      failedFixes: new FailedFixes(flags.inventory ?? []),
      screen,
      say: (text) => (wantsJson(flags) ? screen.printError(text, 'grey') : screen.print(screen.mask(text))),
      printJson(fields) {
        const masked = secrets.maskValue(fromPlain(fields)) as Dict;
        screen.print(jsonDocument(Object.fromEntries(masked), jsonIndent(flags)));
      },
    });
    return run.isStopping ? EXIT.interrupted : exitCode;
  } finally {
    await run.close();
  }
}

export function doctorCommand(pattern: string, flags: DoctorFlags, secrets: Secrets): Promise<number> {
  return consult(flags, secrets, async ({ doctor, failedFixes, screen, say, printJson }) => {
    const hosts = await failedFixes.withhold(await doctor.examine(doctor.select(pattern)));
    const exitCode = exitCodeOfHealth(hosts);
    if (wantsJson(flags)) printJson({ type: 'doctor', healthy: exitCode === EXIT.ok, hosts: healthFields(hosts) });
    else say([formatHealth(hosts, screen.paint), ...repairAdvice(hosts)].join('\n'));
    return exitCode;
  });
}
