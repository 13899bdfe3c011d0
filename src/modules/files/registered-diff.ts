// The parts of the `diff` that Ansible's modules for files return.
import { posix } from 'node:path';
import type { Observer, PathFacts, PathState } from '../../host/contract.ts';
import {
  type Attributes,
  type AttributesChange,
  accountId,
  lacking,
  modeAfterChown,
  type Settings,
} from '../../host/files/attributes.ts';
import { MAX_DIFF_BYTES, sizeOf } from '../../host/files/content.ts';
import type { WriteChange } from '../../host/files/write.ts';
import { formatMode, SETGID } from '../../host/mode.ts';
import { sh } from '../../transport/script.ts';
import { decodeText } from '../../values/bytes.ts';
import type { PlainObject } from '../../values/plain.ts';
import type { ModuleContext, Outcomes } from '../contract.ts';

export type Sides = { readonly before: PlainObject; readonly after: PlainObject };

export function headers(text: string): PlainObject {
  return { before_header: text, after_header: text };
}

/** What `copy` returns for a file that it writes: nothing without `--diff`. */
export function writtenDiff(
  write: WriteChange,
  outcomes: Outcomes,
  source: string | undefined,
  path = write.expects.path,
): PlainObject[] {
  const diff = outcomes.diffOf(write);
  if (!diff) return [];
  const { facts } = write.expects;
  if (diff.note === undefined) {
    return [
      {
        before_header: write.replacesContent ? path : undefined,
        before: diff.before,
        after_header: source ?? path,
        after: diff.after,
      },
    ];
  }
  const [isOldLarge, isNewLarge] = [facts?.size ?? 0, sizeOf(write.content)].map((size) => size > MAX_DIFF_BYTES);
  const isNewText = Buffer.isBuffer(write.content) && !write.content.includes(0);
  const isOldUnreadable = facts?.kind === 'file' && !facts.content && !facts.sha1;
  if (isOldUnreadable && isNewText && !isNewLarge)
    return [{ after_header: source ?? path, after: decodeText(write.content as Buffer) }];
  if (!isOldLarge && !isNewLarge)
    return [{ before: write.replacesContent ? undefined : '', [isNewText ? 'dst_binary' : 'src_binary']: 1 }];
  return [{ dst_larger: isOldLarge ? MAX_DIFF_BYTES : undefined, src_larger: isNewLarge ? MAX_DIFF_BYTES : undefined }];
}

type Task = Pick<ModuleContext, 'host' | 'checkMode'>;

async function sidesOf({ host, checkMode }: Task, facts: PathFacts, settings: Settings): Promise<Sides | undefined> {
  const { owner, group, mode, flags, context } = settings;
  const [uid, gid] = await Promise.all([
    owner && accountId(host, 'user', owner),
    group && accountId(host, 'group', group),
  ]);
  // Ansible looks at the mode after its chown, which clears setuid and setgid.
  const oldMode = !checkMode && (owner ?? group) !== undefined ? modeAfterChown(facts) : facts.mode;
  const all: [string, unknown, PlainObject[string], PlainObject[string]][] = [
    ['secontext', context, facts.context?.split(':'), context?.map((part) => part ?? null)],
    ['owner', owner, facts.uid, uid ?? owner],
    ['group', group, facts.gid, gid ?? group],
    ['mode', mode === oldMode ? undefined : mode, formatMode(oldMode), formatMode(mode ?? 0)],
    ['attributes', flags, facts.flags ?? '', flags],
  ];
  const differing = all.filter(([, wanted]) => wanted !== undefined);
  if (differing.length === 0) return undefined;
  return {
    before: Object.fromEntries(differing.map(([name, , before]) => [name, before])),
    after: Object.fromEntries(differing.map(([name, , , after]) => [name, after])),
  };
}

/** What a change of attributes does to its own path, as opposed to those below it. */
export async function adjustedSides(
  task: Task,
  { expects, adjustments: [first] }: AttributesChange,
): Promise<Sides | undefined> {
  return first.state === expects ? sidesOf(task, first.facts, first.settings) : undefined;
}

/** What this user's new file or directory is like before it gets any attributes. */
async function freshFacts(host: Observer, state: PathState, kind: 'file' | 'directory'): Promise<PathFacts> {
  const [{ facts: parent }, { stdout }] = await Promise.all([
    host.observe(posix.dirname(state.absolutePath), { literal: true, follow: true }),
    host.query(sh`id -u; id -g`),
  ]);
  const [uid = 0, ownGid = 0] = stdout.toString().split('\n').map(Number);
  const inherits = (parent?.mode ?? 0) & SETGID;
  const gid = parent && inherits ? parent.gid : ownGid;
  const mode = (kind === 'file' ? 0o666 : 0o777 | inherits) & ~state.umask;
  return { ...(parent as PathFacts), kind, uid, gid, owner: String(uid), group: String(gid), mode, flags: '' };
}

/** What a path that is written or made gets, beyond what it would have without the attributes. */
export async function lackingSides(
  task: Task,
  state: PathState,
  attributes: Attributes,
  kind: 'file' | 'directory',
): Promise<Sides | undefined> {
  if (Object.values(attributes).every((value) => value === undefined)) return undefined;
  const facts = state.facts ?? (await freshFacts(task.host, state, kind));
  return sidesOf(task, facts, await lacking(task.host, state, facts, attributes));
}
