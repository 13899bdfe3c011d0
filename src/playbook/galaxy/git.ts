import { unescape as decodePercents } from 'node:querystring';
import { runProgram } from '../../controller/program.ts';
import { UserError } from '../../errors.ts';
import { shownUrl } from './server.ts';

const CREDENTIAL_HELPER = `!f() { printf 'username=%s\\npassword=%s\\n' "$DEPLOYCTL_GIT_USER" "$DEPLOYCTL_GIT_PASSWORD"; }; f`;

/** Set for hooks. They would turn a command on the clone against the repository that the hook belongs to. */
const OWN_REPOSITORY = [
  'GIT_DIR',
  'GIT_WORK_TREE',
  'GIT_INDEX_FILE',
  'GIT_COMMON_DIR',
  'GIT_OBJECT_DIRECTORY',
  'GIT_QUARANTINE_PATH',
];

export function git(words: readonly string[], environment?: Record<string, string>): Promise<unknown> {
  const unset = Object.fromEntries(OWN_REPOSITORY.map((name) => [name, undefined]));
  return runProgram(['git', ...words], { role: 'The program', environment: { ...unset, ...environment } });
}

/** Checks out a branch, tag or commit in an empty folder. A user and password in the URL reach no command line. */
export async function cloneRepository(url: string, revision: string | undefined, folder: string): Promise<void> {
  if (revision?.startsWith('-')) throw new UserError(`'${revision}' is not a revision of ${shownUrl(url)}.`);
  const [, scheme, user = '', password = '', server, path] =
    /^(https?:\/\/)([^/:]*)(?::([^/]*))?@([^/@]*)(.*)$/i.exec(url) ?? [];
  const helper = ['-c', 'credential.helper=', '-c', `credential.${scheme}${server}.helper=${CREDENTIAL_HELPER}`];
  const options = scheme ? (password ? helper : helper.slice(2)) : [];
  const source = scheme ? `${scheme}${server}${path}` : url;
  await git([...options, 'clone', '--quiet', ...(revision ? [] : ['--depth=1']), '--', source, folder], {
    DEPLOYCTL_GIT_USER: decodePercents(user),
    DEPLOYCTL_GIT_PASSWORD: decodePercents(password),
  });
  if (revision) await git(['-C', folder, 'checkout', '--quiet', revision, '--']);
}
