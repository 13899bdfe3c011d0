import { readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { extname, join } from 'node:path';
import { locate, messageOf, ParseError, type Position, UserError } from '../errors.ts';
import { readControllerFile } from '../values/controller-files.ts';
import { type Data, type DataMap, type EncryptedText, positionOf } from '../values/data.ts';
import { isVaultFile, type Vault } from '../values/vault.ts';
import { loadYaml } from '../values/yaml-load.ts';

const VARIABLE_EXTENSIONS: readonly string[] = ['', '.yml', '.yaml', '.json'];

/** Reads the user's files. Whatever it decrypts is reported to `markSecret`, so that output can mask it. */
export class UserFiles {
  private readonly loaded = new Map<string, { readonly version: string; readonly data: Data }>();
  private readonly decrypted = new Map<string, string>();

  constructor(
    private readonly vault: Vault,
    private readonly markSecret: (text: string) => void,
    /** Hears of keys that a file sets twice. */
    private readonly warn?: (message: string, position: Position) => void,
  ) {}

  /** A file's bytes, decrypted if it is a vault file. */
  async read(path: string, signal?: AbortSignal): Promise<Buffer> {
    const { content, encrypted } = this.decrypting(await readControllerFile(path, signal), path);
    if (encrypted) this.markSecret(content.toString().trim());
    return content;
  }

  /** A YAML or JSON file. It is parsed again only if it has changed, so callers must not alter the result. */
  load(path: string): Data {
    const stat = reading(path, () => statSync(path, { bigint: true }));
    const version = `${stat.ino} ${stat.size} ${stat.ctimeNs}`;
    const known = this.loaded.get(path);
    if (known?.version === version) return known.data;
    const data = this.parse(path, (text) => loadYaml(text, path, this.warn));
    this.loaded.set(path, { version, data });
    return data;
  }

  /** Reads a text file with `parser`. If the file was encrypted, every value in the result is a secret. */
  parse<T extends Data>(path: string, parser: (text: string) => T): T {
    const { content, encrypted } = this.open(path);
    const data = parser(requireUtf8(content, path));
    if (encrypted) this.markValues(data);
    return data;
  }

  /** A file that maps names to values. An empty one has no variables. */
  loadVariables(path: string): DataMap {
    const data = this.load(path) ?? new Map();
    if (data instanceof Map) return data;
    throw new ParseError('A variable file must be a mapping of names to values.', {
      position: (Array.isArray(data) && positionOf(data)) || { file: path, line: 1, column: 1 },
      hint: "Write each variable as 'name: value'.",
    });
  }

  async decrypt(value: EncryptedText): Promise<string> {
    let text = this.decrypted.get(value.ciphertext);
    if (text === undefined) {
      try {
        text = this.vault.decrypt(value.ciphertext).toString();
      } catch (error) {
        throw locate(error, value.position);
      }
      this.decrypted.set(value.ciphertext, text);
      this.markSecret(text.trim());
    }
    return text;
  }

  private open(path: string): { readonly content: Buffer; readonly encrypted: boolean } {
    return this.decrypting(
      reading(path, () => readFileSync(path)),
      path,
    );
  }

  private decrypting(content: Buffer, path: string): { readonly content: Buffer; readonly encrypted: boolean } {
    if (!isVaultFile(content)) return { content, encrypted: false };
    try {
      return { content: this.vault.decrypt(content.toString()), encrypted: true };
    } catch (error) {
      throw locate(error, { file: path, line: 1, column: 1 });
    }
  }

  private markValues(data: Data): void {
    if (typeof data === 'string' || typeof data === 'bigint') this.markSecret(String(data).trim());
    else if (data instanceof Map || Array.isArray(data)) for (const item of data.values()) this.markValues(item);
  }
}

const READ_FAILURES: Readonly<Record<string, string>> = {
  ENOENT: 'does not exist',
  EISDIR: 'is a folder, not a file',
  EACCES: 'may not be read by this user',
};

/** Runs a file system call, turning its failure into an error for the user. */
export function reading<T>(path: string, call: () => T): T {
  try {
    return call();
  } catch (error) {
    const reason = READ_FAILURES[(error as NodeJS.ErrnoException).code ?? ''] ?? `cannot be read: ${messageOf(error)}`;
    throw new UserError(`${path} ${reason}.`, { cause: error });
  }
}

function requireUtf8(content: Buffer, file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(content);
  } catch (error) {
    throw new ParseError(`${file} is not UTF-8 text.`, { hint: 'Save it as UTF-8.', cause: error });
  }
}

/** What is at a path, following links; nothing if the path leads nowhere. */
export function statPath(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOTDIR' || code === 'ENAMETOOLONG' || code === 'ERR_INVALID_ARG_VALUE') return undefined;
    throw new UserError(`${path} cannot be read: ${messageOf(error)}`, { cause: error });
  }
}

/** A folder's entries in Ansible's order, without the hidden ones. */
export function visibleEntries(folder: string): string[] {
  return reading(folder, () => readdirSync(folder))
    .filter((name) => !name.startsWith('.'))
    .sort();
}

/** The files that hold the variables of `name`. As in Ansible, only the first of `extensions` that exists counts. */
export function findVariableFiles(folder: string, name: string, extensions = VARIABLE_EXTENSIONS): string[] {
  for (const extension of extensions) {
    const path = join(folder, name + extension);
    const stat = statPath(path);
    if (stat) return stat.isDirectory() ? variableFilesUnder(path) : [path];
  }
  return [];
}

function variableFilesUnder(folder: string): string[] {
  return visibleEntries(folder).flatMap((name) => {
    if (name.endsWith('~') || !VARIABLE_EXTENSIONS.includes(extname(name))) return [];
    const path = join(folder, name);
    const stat = statPath(path);
    if (stat?.isDirectory()) return extname(name) === '' ? variableFilesUnder(path) : [];
    return stat?.isFile() ? [path] : [];
  });
}
