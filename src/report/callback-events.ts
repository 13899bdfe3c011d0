import type { Detail } from '../engine/details.ts';
import type { Report } from '../engine/events.ts';
import type { PlainObject } from '../values/plain.ts';
import { eventFields } from './json-events.ts';
import { printedResult } from './minimal.ts';
import { formatProblem, formatWarning } from './problems.ts';

function reportFields(report: Report): PlainObject {
  const { changes, shown, problem } = report;
  const diffs = changes.flatMap(({ diff }) => {
    if (!diff) return [];
    const { subject, before, after, note } = diff;
    return [
      note ? { prepared: note } : { before_header: before ? subject : undefined, after_header: subject, before, after },
    ];
  });
  return {
    result: printedResult(report),
    diffs,
    shown,
    changes: undefined,
    problem: problem && formatProblem(problem),
  };
}

/** An event as a callback plugin's process gets it: the published form, and what Ansible's objects need besides. */
export function callbackFields(event: Detail): PlainObject {
  const at = Date.now() / 1000;
  if ('fields' in event) return { ...event.fields, type: event.type, at };
  return {
    ...eventFields(event, undefined),
    at,
    ...('task' in event && { task: undefined, id: event.task.id }),
    ...('result' in event && reportFields(event)),
    ...(event.type === 'retry' && { attempt: event.attempt, ...(event.report && reportFields(event.report)) }),
    ...(event.type === 'warning' && { message: formatWarning(event).replace('[WARNING]: ', '') }),
    ...(event.type === 'play-start' && { strategy: event.strategy }),
  };
}
