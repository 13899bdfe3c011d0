import { filesLibrary } from '../../host/files/perform.ts';
import { sh } from '../../transport/script.ts';
import type { ModuleContext } from '../contract.ts';
import type { FileArguments } from './file-parameters.ts';

/** Check mode bears with an account that an earlier task may make, and says so in Ansible's words. */
export async function warnOfUnknownOwners({ owner, group }: FileArguments, context: ModuleContext): Promise<void> {
  if (!context.checkMode) return;
  // BusyBox's `id` takes no number.
  const lookups = [
    ['user', 'uid', owner, sh`id -u -- ${owner ?? ''} || cut -d: -f3 /etc/passwd | grep -Fx -- ${owner ?? ''}`],
    [
      'group',
      'gid',
      group,
      sh`${filesLibrary.call('dc_group_id', group ?? '')}; cut -d: -f3 /etc/group | grep -Fx -- ${group ?? ''}`,
    ],
  ] as const;
  await Promise.all(
    lookups.map(async ([kind, id, name, lookup]) => {
      if (!name || name === 'root' || (await context.host.query(lookup)).stdout.length > 0) return;
      const account = /^\d+$/.test(name) ? `with ${id} ${name}` : name;
      context.warn(`failed to look up ${kind} ${account}. Create ${kind} up to this point in real play`);
    }),
  );
}
