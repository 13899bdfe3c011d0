// Where a write leaves a file with other permissions than Ansible's would, the host says so in its reply.
import type { Step } from '../../transport/script.ts';
import { filesLibrary } from './perform.ts';
import { permissionsOf, type WriteChange } from './write.ts';

/** What `dc_inherit_owners` and `dc_tell_inheritance` print. */
const NOTICE = /^deployctl: (owners lost|ACL inherited|group inherited)\n/gm;

export interface Warned {
  warn(message: string): void;
}

/** Goes after the file is in place. */
export function inheritanceStep(change: WriteChange): Step {
  const isNew = !change.origin && !change.asCreated && !permissionsOf(change).old;
  return isNew && filesLibrary.call('dc_tell_inheritance', change.expects.absolutePath);
}

export function withoutNotices(stdout: string): string {
  return stdout.replace(NOTICE, '');
}

export function warningsIn(stdout: string, change: WriteChange): string[] {
  const { path } = change.expects;
  const { old } = permissionsOf(change);
  const warnings: Record<string, string> = {
    'owners lost': `${path} belonged to ${old?.owner}:${old?.group}, to whom this user cannot give a file. It keeps the permissions that Ansible would reset.`,
    'ACL inherited': `${path} inherits its folder's default ACL, which a file that Ansible moves there may lack.`,
    'group inherited': `${path} inherits its folder's group, which Ansible cannot give it because this user is no member.`,
  };
  return [...stdout.matchAll(NOTICE)].flatMap(([, notice = '']) => warnings[notice] ?? []);
}
