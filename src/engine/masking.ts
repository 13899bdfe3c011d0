import type { Diff } from '../host/contract.ts';
import type { ChangeRecord } from '../modules/carry-out.ts';
import type { Dict, Key, Value } from '../values/value.ts';
import type { Report, RunEvent, TaskInfo } from './events.ts';
import { excerptAt } from './excerpt.ts';
import type { Outcome } from './outcome.ts';
import type { Secrets } from './secrets.ts';

export const CENSORED_LABEL = '(censored due to no_log)';
const CENSORED = "the output has been hidden due to the fact that 'no_log: true' was specified for this result";

/** What is left of a report under `no_log`. */
function censored(report: Report): Report {
  const result = new Map<Key, Value>([
    ['censored', CENSORED],
    ['changed', report.result.get('changed') === true],
  ]);
  const changes = report.changes.map(({ kind, isProbe }) => ({ kind, isProbe, summary: CENSORED_LABEL }));
  return { status: report.status, result, changes, delegate: report.delegate, problem: undefined, shown: false };
}

/** What is told of an outcome. */
export async function reportFor(outcome: Outcome): Promise<Report> {
  if (outcome.noLog) return censored(outcome);
  const { status, result, changes, delegate, problem, shown, printed } = outcome;
  const excerpt = problem?.position && (await excerptAt(problem.position));
  return { status, result, changes, delegate, shown, printed, problem: problem && { ...problem, excerpt } };
}

function maskChange(change: ChangeRecord, mask: (text: string) => string): ChangeRecord {
  const maskDiff = (diff: Diff | undefined): Diff | undefined =>
    diff && {
      ...diff,
      subject: mask(diff.subject),
      before: mask(diff.before),
      after: mask(diff.after),
      note: diff.note && mask(diff.note),
    };
  return {
    ...change,
    summary: mask(change.summary),
    diff: maskDiff(change.diff),
    quietDiff: maskDiff(change.quietDiff),
  };
}

export function maskTaskName({ name, action }: Pick<TaskInfo, 'name' | 'action'>, secrets: Secrets): string {
  const [, role = '', own = ''] = /^([^\s:]+ : )?(.*)$/s.exec(name) ?? [];
  if (own === action) return name;
  const whole = secrets.maskName(name);
  return role && own !== secrets.maskName(own) ? secrets.maskText(role, false) + secrets.maskName(own) : whole;
}

/** `withWords` is off where what is secret by its origin has been masked or marked: a plain word that is left is chance. */
export function maskEvent(event: RunEvent, secrets: Secrets, withWords = true): RunEvent {
  if (secrets.isEmpty) return event;
  const mask = (text: string): string => secrets.maskText(text, withWords);
  const masked = { ...event };
  if ('name' in masked) masked.name = secrets.maskName(masked.name);
  if ('message' in masked) masked.message = secrets.maskText(masked.message);
  if ('source' in masked) masked.source = mask(masked.source);
  if ('label' in masked && masked.label) masked.label = mask(masked.label);
  if ('task' in masked) masked.task = { ...masked.task, name: maskTaskName(masked.task, secrets) };
  if ('report' in masked && masked.report)
    masked.report = { ...masked.report, result: secrets.maskValue(masked.report.result) as Dict };
  if ('result' in masked) {
    const { problem } = masked;
    masked.result = secrets.maskValue(masked.result, withWords || problem !== undefined) as Dict;
    masked.delegate &&= secrets.maskName(masked.delegate);
    masked.printed &&= secrets.maskText(masked.printed);
    masked.changes = masked.changes.map((change) => maskChange(change, mask));
    masked.problem = problem && {
      ...problem,
      message: secrets.maskText(problem.message),
      hint: problem.hint && mask(problem.hint),
      excerpt: problem.excerpt?.map(mask),
    };
  }
  return masked;
}
