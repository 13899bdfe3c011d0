import { relative } from 'node:path';
import type { Consequence, Reason } from '../compat/reasons.ts';
import type { Survey, SurveyedTask, Verdict } from '../compat/survey.ts';
import type { Position } from '../errors.ts';
import type { PlainObject } from '../values/plain.ts';
import type { Screen } from './text.ts';

const SECTIONS = [
  ['python', 'Needs Python', 'yellow'],
  ['unknown', 'Known only in a run', 'cyan'],
  ['differs', 'Differs from Ansible', 'cyan'],
  ['blocked', 'Cannot run', 'red'],
] as const;

function countsOf({ tasks }: Survey): Record<Verdict, number> {
  const count = (wanted: Verdict): number => tasks.filter(({ verdict }) => verdict === wanted).length;
  return { native: count('native'), python: count('python'), blocked: count('blocked') };
}

export function canRun(survey: Survey): boolean {
  return countsOf(survey).blocked === 0 && survey.general.every(({ consequence }) => consequence !== 'blocked');
}

export function compatFields(survey: Survey, ansibleVersion: string, mask: (text: string) => string): PlainObject {
  const reasonFields = ({ message, hint, position, refusesPlugin: _, ...rest }: Reason): PlainObject => ({
    ...rest,
    message: mask(message),
    hint: hint && mask(hint),
    position: position && { ...position },
  });
  const tasks = survey.tasks.map(({ name, position, reasons, routes: _, ...rest }) => ({
    ...rest,
    name: mask(name),
    position: position && { ...position },
    reasons: reasons.map(reasonFields),
  }));
  const general = survey.general.map(reasonFields);
  return { type: 'compat', canRun: canRun(survey), ansibleVersion, counts: countsOf(survey), tasks, general };
}

function shortPlace(position: Position | undefined): string {
  if (!position) return '';
  const near = relative('.', position.file);
  return `${near.startsWith('../..') ? position.file : near}:${position.line}`;
}

interface Use {
  readonly reason: Reason;
  readonly task?: SurveyedTask;
}

function placeLine({ reason, task }: Use): string {
  const isElsewhere = task && reason.position && reason.position.file !== task.position?.file;
  const parts = [shortPlace(reason.position), task?.name, isElsewhere && `(${shortPlace(task.position)})`];
  return parts.filter(Boolean).join('  ');
}

/** Each cause once, with the places that it concerns. */
function causeLines({ tasks, general }: Survey, consequence: Consequence): string[] {
  const uses: Use[] = [
    ...general.map((reason) => ({ reason })),
    ...tasks.flatMap((task) => task.reasons.map((reason) => ({ reason, task }))),
  ].filter(({ reason }) => reason.consequence === consequence);
  return [...new Set(uses.map(({ reason }) => reason.message))].flatMap((message) => {
    const own = uses.filter(({ reason }) => reason.message === message);
    const places = own.map(placeLine).filter(Boolean);
    const hint = own[0]?.reason.hint;
    return [`  ${message}`, ...[...places, ...(hint ? [hint] : [])].map((line) => `    ${line}`)];
  });
}

/** Native tasks are only counted, unless `listsNative`. */
export function formatCompat(survey: Survey, paint: Screen['paint'], listsNative: boolean): string {
  const { native, python, blocked } = countsOf(survey);
  const natives = survey.tasks.filter(({ verdict }) => listsNative && verdict === 'native');
  const section = (heading: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [heading, ...lines.map((line) => paint(line)), ''] : [];
  const isBlockedAnyway = blocked === 0 && !canRun(survey);
  return [
    ...section(
      paint('Runs natively', 'green'),
      natives.map(({ position, name }) => `  ${shortPlace(position)}  ${name}`),
    ),
    ...SECTIONS.flatMap(([consequence, heading, colour]) =>
      section(paint(heading, colour), causeLines(survey, consequence)),
    ),
    `Tasks: ${native} native, ${python} need Python, ${blocked} cannot run.`,
    ...(isBlockedAnyway ? ['The playbook cannot run as it stands.'] : []),
  ].join('\n');
}
