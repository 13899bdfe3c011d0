import type { Change, Host } from '../../../host/contract.ts';
import { sh } from '../../../transport/quote.ts';
import { flags, programChange } from '../programs.ts';
import { querySections } from '../sections.ts';
import type { UserArguments } from './user-parameters.ts';

/** Sets `$home` and `$file` from the user and key file in `$1` and `$2`, once the account exists. */
const LOCATE_KEY = `home=$({ getent passwd -- "$1" || grep "^$1:" /etc/passwd; } | cut -d: -f6)
case $2 in /*) file=$2 ;; *) file=$home/\${2#'~/'} ;; esac`;

const GENERATE_KEY = `${LOCATE_KEY}
set -e
[ -d "$home" ] || { echo "User $1 home directory does not exist" >&2; exit 1; }
owner=$1:$(id -g -- "$1"); shift 2
[ -d "\${file%/*}" ] || { mkdir -m 700 "\${file%/*}"; chown -- "$owner" "\${file%/*}"; }
rm -f "$file" "$file.pub"
ssh-keygen -q -N '' -C "ansible-generated on $(uname -n)" -f "$file" "$@"
chown -h -- "$owner" "$file" "$file.pub"`;

const keyLocation = (args: UserArguments): string[] => [args.name, args.ssh_key_file ?? `.ssh/id_${args.ssh_key_type}`];

export type UserKey = {
  readonly ssh_key_file: string;
  readonly ssh_public_key: string;
  readonly ssh_fingerprint: string;
};

export async function findUserKey(host: Host, args: UserArguments): Promise<UserKey | undefined> {
  const { file, key, fingerprint } = await querySections(host, {
    file: `${sh`set -- ${keyLocation(args)}`}\n${LOCATE_KEY}\n[ ! -e "$file" ] && [ ! -e "$file.pub" ] || printf %s "$file"`,
    key: 'cat "$file.pub"',
    fingerprint: 'ssh-keygen -l -f "$file"',
  });
  return file ? { ssh_key_file: file, ssh_public_key: key.trim(), ssh_fingerprint: fingerprint.trim() } : undefined;
}

export function keyGeneration(args: UserArguments): Change {
  const options = flags({ '-t': args.ssh_key_type, '-b': args.ssh_key_bits || undefined, '-C': args.ssh_key_comment });
  return programChange({
    summary: `make an SSH key for ${args.name}`,
    argv: sh`set -- ${keyLocation(args)} ${options}; ` + GENERATE_KEY,
  });
}
