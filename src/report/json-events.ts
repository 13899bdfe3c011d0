import type { Report, RunEvent, TaskInfo } from '../engine/events.ts';
import type { Position } from '../errors.ts';
import type { PlainObject } from '../values/plain.ts';

export function positionFields(position: Position | undefined): PlainObject | undefined {
  return position && { file: position.file, line: position.line, column: position.column };
}

function taskFields({ id, name, action, position, handler }: TaskInfo): PlainObject {
  return { id, name, action, position: positionFields(position), handler };
}

export function reportFields({ status, result, changes, delegate, problem, printed }: Report): PlainObject {
  return {
    status,
    delegate,
    result,
    printed,
    changes: changes.map(({ kind, summary, diff }) => ({
      kind,
      summary,
      diff: diff && { subject: diff.subject, before: diff.before, after: diff.after, note: diff.note },
    })),
    problem: problem && { message: problem.message, position: positionFields(problem.position), hint: problem.hint },
  };
}

/** The published form of an event. Each field is named here, so that the engine's own types are free to change. */
function detailsOf(event: RunEvent): PlainObject {
  switch (event.type) {
    case 'play-start':
      return { name: event.name, hosts: event.hosts };
    case 'task-start':
      return { hosts: event.hosts };
    case 'progress':
      return { message: event.message };
    case 'retry':
      return { retriesLeft: event.retriesLeft };
    case 'item-result':
      return { label: event.label, ...reportFields(event) };
    case 'task-result':
      return { looped: event.looped, forgiven: event.forgiven, ...reportFields(event) };
    case 'included':
      return { source: event.source, hosts: event.hosts, label: event.label };
    case 'warning':
      return { message: event.message, position: positionFields(event.position) };
    case 'run-end': {
      const recap = Object.fromEntries([...event.recap].map(([host, counts]) => [host, { ...counts }]));
      return { recap, stats: event.stats, exitCode: event.exitCode, interrupted: event.interrupted };
    }
    default:
      return {};
  }
}

export function eventFields(event: RunEvent, run: string | undefined): PlainObject {
  return {
    type: event.type,
    time: new Date().toISOString(),
    run,
    host: 'host' in event ? event.host : undefined,
    task: 'task' in event ? taskFields(event.task) : undefined,
    ...detailsOf(event),
  };
}
