import { randomUUID } from 'node:crypto';
import type { Position } from '../errors.ts';
import { nativeName } from '../modules/registry.ts';
import { BUILTIN, LEGACY } from '../playbook/collections.ts';
import { namePrefix, type Play, type Task } from '../playbook/model.ts';
import { searchPathOf } from '../playbook/precedence.ts';
import { writtenText } from '../values/data.ts';
import type { PlainObject } from '../values/plain.ts';

const uuids = new WeakMap<object, string>();

/** As in Ansible, a play or task keeps its own through the batches of `serial`. */
export function uuidOf(subject: Play | Task): string {
  const key = 'kind' in subject ? subject : subject.written;
  const uuid = uuids.get(key) ?? randomUUID();
  uuids.set(key, uuid);
  return uuid;
}

export function pathOf(position: Position | undefined): string {
  return position ? `${position.file}:${position.line}` : '';
}

export interface TaskOccasion {
  readonly play: Play;
  /** As it is printed, with the role's. */
  readonly name: string;
  /** The full name of the module, if that is known. */
  readonly module: string | undefined;
  /** Those that have been rendered, by the names of Ansible's attributes. */
  readonly keywords?: PlainObject;
}

/** What the Python helper makes Ansible's `Task` of, for action and callback plugins alike. */
export function describeTask(task: Task, { play, name, module, keywords }: TaskOccasion): PlainObject {
  const { role, tags, collections } = task.inherited;
  const isEnded = collections.length === 0 || collections.includes(BUILTIN) || collections.includes(LEGACY);
  const builtin = task.control && `ansible.builtin.${task.control}`;
  return {
    uuid: uuidOf(task),
    playUuid: uuidOf(play),
    keywords: {
      name: task.written.has('name') ? name.replace(namePrefix(task) ? /^\S+ : / : '', '') : '',
      action: task.action.includes('{{') ? (module ?? task.action) : task.action,
      register: writtenText(task.written.get('register')),
      loop_with: task.loop?.lookup,
      tags,
      collections: isEnded ? collections : [...collections, LEGACY],
      ...keywords,
    },
    role: role && { name: role.name, path: role.path, collection: role.collection ?? null },
    path: pathOf(task.position),
    searchPath: searchPathOf(task.inherited, play.folder),
    resolvedAction: (builtin ?? module ?? nativeName(task.action) ?? task.action).replace(/^ansible\.legacy\./, ''),
  };
}
