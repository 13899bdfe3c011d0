import type { Report, RunEvent, TaskInfo } from '../engine/events.ts';
import type { Position } from '../errors.ts';
import type { PlainObject } from '../values/plain.ts';
import type { Dict } from '../values/value.ts';
import { eventFields } from './json-events.ts';

const pathOf = (position: Position | undefined): string => (position ? `${position.file}:${position.line}` : '');

function taskFields({ id, name, action, position, handler, role, tags }: TaskInfo): PlainObject {
  const own = role ? name.replace(/^\S+ : /, '') : name;
  const keywords = { name: own === action ? '' : own, action, tags };
  const described = role && { name: role.name, path: role.path, collection: role.collection ?? null };
  return { id, handler, keywords, role: described, path: pathOf(position) };
}

function reportFields({ result, changes, shown }: Report): PlainObject {
  const diffs = changes.flatMap(({ diff }) => {
    if (!diff) return [];
    const { subject, before, after, note } = diff;
    return [note ? { prepared: note } : { before_header: subject, after_header: subject, before, after }];
  });
  // Ansible's callbacks learn these from the method that is called, and it has printed the warnings by other means.
  const values: Dict = new Map(
    [...result].filter(([key]) => !/^(failed|skipped|warnings|exception)$/.test(String(key))),
  );
  return { result: values, diffs, shown, changes: undefined };
}

/** An event as a callback plugin's process gets it: the published form, and what Ansible's objects need besides. */
export function callbackFields(event: RunEvent): PlainObject {
  return {
    ...eventFields(event, undefined),
    ...('task' in event && { task: taskFields(event.task) }),
    ...('result' in event && reportFields(event)),
    ...(event.type === 'retry' && { attempt: event.attempt }),
    ...(event.type === 'play-start' && {
      path: pathOf(event.position),
      strategy: event.strategy,
      pattern: event.hosts,
    }),
  };
}
