import { basename, extname, resolve } from 'node:path';
import { readControllerFile, statPath } from '../controller/files.ts';
import { runProgram } from '../controller/program.ts';
import { isVaultFile, Vault, VaultError, type VaultSecret } from '../formats/vault.ts';

const EXECUTABLE = 0o111;
/** How a client script says that it has no password for the id. */
const UNKNOWN_ID_STATUS = 2;

/** Gets the password of each vault id: `LABEL@SOURCE` or `SOURCE`, where the source is a file, a script or `prompt`. */
export async function readVaultSecrets(
  vaultIds: readonly string[],
  defaultId: string,
  ask: (label: string) => Promise<string>,
): Promise<VaultSecret[]> {
  const secrets: VaultSecret[] = [];
  for (const vaultId of vaultIds) {
    const [, label, source = vaultId] = (await statPath(vaultId)) ? [] : (/^([^@]*)@(.*)$/s.exec(vaultId) ?? []);
    const id = label || defaultId;
    const password =
      source === 'prompt'
        ? Buffer.from((await ask(label ? ` (${label})` : '')).trim())
        : await readPasswordFile(resolve(source), id, new Vault(secrets));
    if (password.length === 0) throw new VaultError(`The vault password from ${source} is empty.`);
    secrets.push({ id, password });
  }
  return secrets;
}

/** A password file may itself be encrypted with one of the passwords before it. */
export async function readPasswordFile(path: string, id: string, earlier: Vault): Promise<Buffer> {
  const content = await readControllerFile(path, undefined, `The password file ${path}`);
  if ((((await statPath(path))?.mode ?? 0) & EXECUTABLE) !== 0) return runPasswordScript(path, id, content);
  return trimmed(isVaultFile(content) ? await earlier.decrypt(content.toString()) : content, /^[\t-\r ]+|[\t-\r ]+$/g);
}

async function runPasswordScript(path: string, id: string, content: Buffer): Promise<Buffer> {
  // Without this check a shell would run the password as a command, and print it in its complaint.
  if (content.toString('latin1', 0, 2) !== '#!' && !content.includes(0)) {
    throw new VaultError(`The password file ${path} is executable, but is not a script.`, {
      hint: `If it holds the password itself, run: chmod -x ${path}`,
    });
  }
  const isClient = basename(path, extname(path)).endsWith('-client');
  const { status, stdout } = await runProgram(isClient ? [path, '--vault-id', id] : [path], {
    role: 'The password script',
    interactive: true,
    expected: isClient ? [UNKNOWN_ID_STATUS] : [],
  });
  if (status === UNKNOWN_ID_STATUS)
    throw new VaultError(`The script ${path} has no password for the vault id '${id}'.`);
  return trimmed(stdout, /^[\r\n]+|[\r\n]+$/g);
}

/** A password is bytes, so it is trimmed without being decoded. */
function trimmed(bytes: Buffer, edges: RegExp): Buffer {
  return Buffer.from(bytes.toString('latin1').replace(edges, ''), 'latin1');
}
