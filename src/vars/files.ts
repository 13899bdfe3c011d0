import { stat } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { readControllerFile, statPath, unreadable, visibleEntries } from '../controller/files.ts';
import { locate, ParseError, type Position } from '../errors.ts';
import { isVaultFile, type Vault } from '../formats/vault.ts';
import { loadYaml } from '../formats/yaml-load.ts';
import { type Data, type DataMap, type EncryptedText, positionOf } from '../values/data.ts';
import { markThroughout, SECRET, secretContent } from '../values/origin.ts';

const VARIABLE_EXTENSIONS: readonly string[] = ['', '.yml', '.yaml', '.json'];

/** Reads the user's files. Whatever it decrypts is reported to `markSecret`, so that output can mask it. */
export class UserFiles {
  private readonly loaded = new Map<string, { readonly version: string; readonly data: Promise<Data> }>();
  private readonly decrypted = new Map<string, Promise<string>>();

  constructor(
    readonly vault: Vault,
    private readonly markSecret: (text: string) => void,
    /** Hears of keys that a file sets twice. */
    private readonly warn?: (message: string, position: Position) => void,
  ) {}

  /** The playbooks, task files and variable files that have been loaded so far. */
  get loadedPaths(): string[] {
    return [...this.loaded.keys()];
  }

  /** A file's bytes, decrypted if it is a vault file. */
  async read(path: string, signal?: AbortSignal): Promise<Buffer> {
    const { content, encrypted } = await this.open(path, signal);
    if (!encrypted) return content;
    this.markSecret(content.toString().trim());
    return secretContent(content);
  }

  /** A YAML or JSON file. It is parsed again only if it has changed, so callers must not alter the result. */
  async load(path: string, signal?: AbortSignal): Promise<Data> {
    const stats = await stat(path, { bigint: true }).catch((error) => Promise.reject(unreadable(path, error)));
    const parser = (text: string): Data => loadYaml(text, path, this.warn);
    if (!stats.isFile()) return this.parse(path, parser, signal);
    const version = `${stats.ino} ${stats.size} ${stats.ctimeNs}`;
    const known = this.loaded.get(path);
    if (known?.version === version) return known.data;
    const data = this.parse(path, parser);
    this.loaded.set(path, { version, data });
    data.catch(() => this.loaded.delete(path));
    return data;
  }

  /** Reads a text file with `parser`. If the file was encrypted, every value in the result is a secret. */
  async parse<T extends Data>(path: string, parser: (text: string) => T, signal?: AbortSignal): Promise<T> {
    const { content, encrypted } = await this.open(path, signal);
    const source = requireUtf8(content, path);
    if (!encrypted) return parser(source);
    const data = parseSecret(source, parser);
    const texts = textsIn(data);
    // Without any, its templates and fractions are secrets all the same.
    for (const text of texts.length > 0 ? texts : ['']) this.markSecret(text);
    markThroughout(data, SECRET);
    return data;
  }

  /** A file that maps names to values. An empty one has no variables. */
  async loadVariables(path: string, signal?: AbortSignal): Promise<DataMap> {
    const data = (await this.load(path, signal)) ?? new Map();
    if (data instanceof Map) return data;
    throw new ParseError('A variable file must be a mapping of names to values.', {
      position: (Array.isArray(data) && positionOf(data)) || { file: path, line: 1, column: 1 },
      hint: "Write each variable as 'name: value'.",
    });
  }

  /** One of a play's `vars_files`, which may also be a list of mappings. The later ones win. */
  async loadVariableSets(path: string): Promise<DataMap[]> {
    const data = await this.load(path);
    return Array.isArray(data) && data.every((entry) => entry instanceof Map) ? data : [await this.loadVariables(path)];
  }

  decrypt(value: EncryptedText): Promise<string> {
    const text = this.decrypted.get(value.ciphertext) ?? this.decryptAfresh(value);
    this.decrypted.set(value.ciphertext, text);
    return text;
  }

  private async decryptAfresh({ ciphertext, position }: EncryptedText): Promise<string> {
    try {
      const text = (await this.vault.decrypt(ciphertext)).toString();
      this.markSecret(text.trim());
      return text;
    } catch (error) {
      this.decrypted.delete(ciphertext);
      throw locate(error, position);
    }
  }

  private async open(
    path: string,
    signal?: AbortSignal,
  ): Promise<{ readonly content: Buffer; readonly encrypted: boolean }> {
    const content = await readControllerFile(path, signal);
    if (!isVaultFile(content)) return { content, encrypted: false };
    try {
      return { content: await this.vault.decrypt(content.toString()), encrypted: true };
    } catch (error) {
      throw locate(error, { file: path, line: 1, column: 1 });
    }
  }
}

/** An error quotes nothing of its line: that is often a password which lacks quotes, as `*x9` or `!x9`. */
function parseSecret<T>(source: string, parser: (text: string) => T): T {
  try {
    return parser(source);
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    const { message, position, hint } = error;
    const line = (position && source.split('\n')[position.line - 1]) ?? source;
    const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}]{2,}/gu) ?? [];
    const words = new Set(wordsOf(line));
    const masked = (text: string): string =>
      text.replace(/\S+/g, (part) => (wordsOf(part).some((word) => words.has(word)) ? '********' : part));
    throw new ParseError(masked(message), { position, hint: hint && masked(hint) });
  }
}

function textsIn(data: Data): string[] {
  if (typeof data === 'string' || typeof data === 'bigint') return [String(data).trim()];
  return data instanceof Map || Array.isArray(data) ? [...data.values()].flatMap(textsIn) : [];
}

function requireUtf8(content: Buffer, file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(content);
  } catch (error) {
    throw new ParseError(`${file} is not UTF-8 text.`, { hint: 'Save it as UTF-8.', cause: error });
  }
}

/** The files that hold the variables of `name`. As in Ansible, only the first of `extensions` that exists counts. */
export async function findVariableFiles(
  folder: string,
  name: string,
  extensions = VARIABLE_EXTENSIONS,
): Promise<string[]> {
  for (const extension of extensions) {
    const path = join(folder, name + extension);
    const stats = await statPath(path);
    if (stats) return stats.isDirectory() ? variableFilesUnder(path) : [path];
  }
  return [];
}

async function variableFilesUnder(folder: string): Promise<string[]> {
  const found = (await visibleEntries(folder)).map(async (name) => {
    if (name.endsWith('~') || !VARIABLE_EXTENSIONS.includes(extname(name))) return [];
    const path = join(folder, name);
    const stats = await statPath(path);
    if (stats?.isDirectory()) return extname(name) === '' ? variableFilesUnder(path) : [];
    return stats?.isFile() ? [path] : [];
  });
  return (await Promise.all(found)).flat();
}
