import { readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { reading, statPathSync } from '../controller/blocking.ts';
import type { Secrets } from '../engine/secrets.ts';
import { UserError } from '../errors.ts';
import { encryptVault, isVaultFile, type Vault, VaultError, type VaultSecret } from '../formats/vault.ts';
import { splitWords } from '../formats/words.ts';
import { readSettings, type Settings } from '../playbook/settings.ts';
import { expandPath } from '../playbook/settings-file.ts';
import { editPrivately, overwritingOld, replaceFile, requireWritable } from '../vars/vault-editing.ts';
import { openVault, type ProjectConsole, terminalConsole, vaultIdsOf } from './open-project.ts';
import type { VaultFlags } from './project-options.ts';

export type VaultAction = 'create' | 'encrypt' | 'decrypt' | 'view' | 'edit' | 'encrypt_string' | 'rekey';

export interface VaultCommandFlags extends VaultFlags {
  readonly encryptVaultId?: string;
  readonly output?: string;
  readonly name?: readonly string[];
  readonly stdinName?: string;
  readonly prompt?: boolean;
  readonly newVaultId?: string;
  readonly newVaultPasswordFile?: string;
}

/** Stands for the standard input or output. */
const STANDARD = '-';
const VALUE_INDENT = ' '.repeat(10);

export async function vaultCommand(
  action: VaultAction,
  operands: readonly string[],
  flags: VaultCommandFlags,
  secrets: Secrets,
): Promise<undefined> {
  const settings = readSettings();
  const command = new VaultCommand(flags, settings, terminalConsole(secrets));
  if (action === 'encrypt_string') await command.encryptTexts(operands);
  else await command[action](operands.length > 0 ? operands : [STANDARD]);
}

/** Each action reads and converts all its files before it writes one, so that a mistake changes nothing. */
class VaultCommand {
  constructor(
    private readonly flags: VaultCommandFlags,
    private readonly settings: Settings,
    private readonly user: ProjectConsole,
  ) {}

  async create([path = '']: readonly string[]): Promise<void> {
    if (statPathSync(path))
      throw new UserError(`${path} exists already.`, { hint: "Use 'vault edit' or 'vault encrypt'." });
    await requireWritable(path);
    const secret = this.chooseSecret(await this.passwords(true));
    await replaceFile(path, await this.seal(await editPrivately(path, Buffer.alloc(0), this.editor()), secret));
  }

  async encrypt(paths: readonly string[]): Promise<void> {
    const secret = this.chooseSecret(await this.passwords(true));
    await overwritingOld(paths, () =>
      this.convert(paths, 'Encryption successful', (content, path) => {
        if (isVaultFile(content)) throw new UserError(`${nameOf(path)} is encrypted already.`);
        return this.seal(content, secret);
      }),
    );
  }

  async decrypt(paths: readonly string[]): Promise<void> {
    const vault = await this.passwords(false);
    await this.convert(
      paths,
      'Decryption successful',
      async (content, path) => (await unseal(vault, content, path)).plaintext,
    );
  }

  async view(paths: readonly string[]): Promise<void> {
    const vault = await this.passwords(false);
    for (const path of paths) process.stdout.write((await unseal(vault, await read(path), path)).plaintext);
  }

  async edit(paths: readonly string[]): Promise<void> {
    const vault = await this.passwords(false);
    const chosen = this.flags.encryptVaultId === undefined ? undefined : this.chooseSecret(vault);
    for (const path of paths) {
      const { plaintext, secret } = await unseal(vault, await read(path), path);
      await requireWritable(path);
      const edited = await editPrivately(path, plaintext, this.editor());
      if (chosen || !edited.equals(plaintext)) await write(path, await this.seal(edited, chosen ?? secret));
    }
  }

  async rekey(paths: readonly string[]): Promise<void> {
    const vault = await this.passwords(false);
    // A wrong old password is told before a new one is asked for.
    const opened = new Map<string, Buffer>();
    for (const path of paths) opened.set(path, (await unseal(vault, await read(path), path)).plaintext);
    const source = this.flags.newVaultId ?? this.flags.newVaultPasswordFile ?? 'prompt';
    const secret = onlySecret(await openVault([expandPath(source)], this.settings, this.user, true));
    const results: [string, string][] = [];
    for (const [path, plaintext] of opened) results.push([path, await this.seal(plaintext, secret)]);
    await writeAll(results, 'Rekey successful');
  }

  async encryptTexts(texts: readonly string[]): Promise<void> {
    const { prompt, stdinName, output = STANDARD } = this.flags;
    const secret = this.chooseSecret(await this.passwords(true));
    const names = [...(this.flags.name ?? [])];
    const sources = [...texts, ...(stdinName !== undefined && !texts.includes(STANDARD) ? [STANDARD] : [])];
    const values: [string | undefined, Buffer][] = [];
    if (prompt) values.push([names.shift(), Buffer.from(await this.user.askSecret('Text to encrypt (hidden): '))]);
    for (const text of sources.length > 0 || prompt ? sources : [STANDARD]) {
      values.push(
        text === STANDARD ? [stdinName ?? names.shift(), await read(text)] : [names.shift(), Buffer.from(text)],
      );
    }
    if (names.length > 0) throw new UserError(`There is no text for --name ${names[0]}.`);
    if (values.some(([, text]) => text.length === 0)) throw new UserError('The text to encrypt is empty.');
    const entries = values.map(async ([name, text]) => {
      const block = (await this.seal(text, secret)).replace(/^(?=.)/gm, VALUE_INDENT);
      return `${name === undefined ? '' : `${name}: `}!vault |\n${block}`;
    });
    await write(output, (await Promise.all(entries)).join(''));
  }

  private async convert(
    paths: readonly string[],
    message: string,
    change: (content: Buffer, path: string) => Promise<Buffer | string>,
  ): Promise<void> {
    const { output } = this.flags;
    if (output !== undefined && paths.length > 1) throw new UserError('--output takes the result of one file only.');
    const results: [string, Buffer | string][] = [];
    for (const path of paths) results.push([output ?? path, await change(await read(path), path)]);
    await writeAll(results, message);
  }

  private passwords(isNew: boolean): Promise<Vault> {
    const ids = vaultIdsOf(this.flags, this.settings);
    return openVault(ids.length > 0 ? ids : ['prompt'], this.settings, this.user, isNew);
  }

  private chooseSecret(vault: Vault): VaultSecret {
    const id = this.flags.encryptVaultId ?? this.settings.vaultEncryptIdentity;
    const secret = id === undefined ? onlySecret(vault) : vault.secrets.find((known) => known.id === id);
    if (secret) return secret;
    throw new UserError(`There is no password for the vault id '${id}'.`, {
      hint: `Give one with --vault-id ${id}@FILE.`,
    });
  }

  private seal(plaintext: Buffer, secret: VaultSecret): Promise<string> {
    const salt = this.settings.vaultEncryptSalt;
    return encryptVault(plaintext, secret, salt === undefined ? undefined : Buffer.from(salt));
  }

  private editor(): string[] {
    return splitWords(this.settings.editor ?? (process.env.EDITOR || 'vi'));
  }
}

function onlySecret({ secrets: [secret, ...others] }: Vault): VaultSecret {
  if (secret && others.length === 0) return secret;
  throw new UserError('There are several vault passwords to encrypt with.', {
    hint: `Choose one with --encrypt-vault-id: ${[secret, ...others].map((known) => known?.id).join(', ')}.`,
  });
}

async function unseal(vault: Vault, content: Buffer, path: string): ReturnType<Vault['open']> {
  try {
    return await vault.open(content.toString());
  } catch (error) {
    throw error instanceof VaultError
      ? new VaultError(`${nameOf(path)}: ${error.message}`, { hint: error.hint })
      : error;
  }
}

function nameOf(path: string): string {
  return path === STANDARD ? 'The standard input' : path;
}

async function read(path: string): Promise<Buffer> {
  if (path !== STANDARD) return reading(path, () => readFileSync(path));
  if (process.stdin.isTTY) process.stderr.write('Reading from the standard input; end it with Ctrl-D.\n');
  return buffer(process.stdin);
}

async function write(path: string, content: Buffer | string): Promise<void> {
  if (path === STANDARD) process.stdout.write(content);
  else await replaceFile(path, content);
}

async function writeAll(results: readonly [string, Buffer | string][], message: string): Promise<void> {
  const files = results.map(([path]) => path).filter((path) => path !== STANDARD);
  for (const path of files) await requireWritable(path);
  for (const [path, content] of results) await write(path, content);
  if (files.length > 0) process.stderr.write(`${message}\n`);
}
