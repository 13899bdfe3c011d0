import { posix } from 'node:path';
import type { Observer } from '../../../host/contract.ts';
import { newBoundary, Sections } from '../../../host/sections.ts';
import type { PlainObject } from '../../../values/plain.ts';
import type { Change } from '../../changes/executors.ts';
import { flags, programChange } from '../programs.ts';
import { accountsLibrary } from './database.ts';
import type { UserArguments } from './user-parameters.ts';

const keyFile = (args: UserArguments): string => args.ssh_key_file ?? `.ssh/id_${args.ssh_key_type}`;
const keyLocation = (args: UserArguments): string[] => [args.name, keyFile(args)];

export type UserKey = {
  readonly ssh_key_file: string;
  readonly ssh_public_key: string;
  readonly ssh_fingerprint: string;
};

export async function findUserKey(host: Observer, args: UserArguments): Promise<UserKey | undefined> {
  const end = newBoundary();
  const seen = new Sections(
    (await host.query(accountsLibrary.call('dc_account_read_key', keyLocation(args), end))).stdout,
    end,
  );
  if (seen.exhausted) return undefined;
  return { ssh_key_file: seen.text(), ssh_public_key: seen.text().trim(), ssh_fingerprint: seen.text().trim() };
}

/** What check mode can say of a key that is yet to be made. */
export function unmadeKey(args: UserArguments, home: string): PlainObject {
  return { ssh_key_file: posix.resolve(home, keyFile(args)), ssh_public_key: null, ssh_fingerprint: '' };
}

export function keyGeneration(args: UserArguments): Change {
  const options = flags({ '-t': args.ssh_key_type, '-b': args.ssh_key_bits || undefined, '-C': args.ssh_key_comment });
  return programChange({
    summary: `make an SSH key for ${args.name}`,
    argv: accountsLibrary.call('dc_account_make_key', keyLocation(args), options),
  });
}
