import { appendFile, readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { checksum } from '../../checksum.ts';
import { stateFolder } from '../../controller/state-folder.ts';
import { MASK, settingName } from './words.ts';

/** A file that holds a secret, on any host: hosts are mostly alike, and several may be one machine. */
export interface SecretFile {
  readonly path: string;
  /** How each of its lines is shown, as far as they are known. */
  readonly lines: Map<string, string>;
  /** Nothing is known of where in it the secret is. */
  isOpaque: boolean;
  /** The hosts on which all that it holds was written by this run, each with the numbers of its undo copies since. */
  readonly writtenOn: Map<string, number[]>;
}

export type KnownLines = Pick<SecretFile, 'lines'> & { readonly path?: string };

/** Without what only the host can resolve. */
const tailOf = (path: string): string => posix.normalize(path).replace(/^(?:~\w*|\$\{?\w+\}?|\.\.)\//, '');

/** A command that reads all the files of a folder that it names. */
const RECURSES =
  /\b(?:tar|zip|rsync|rg|mv|ln|xargs)\s|\s-exec(?:dir)?\s|\b(?:[ef]?grep|diff|cp)\b[^|;&\n]*\s(?:-\w*[rRa]|--recursive|--archive)/;

/** The parts of a command that may be paths. A colon may join two, or stand in one, as in the name of a backup. */
export function operandsOf(command: string): string[] {
  const words = command.match(/[^\s'"<>|;&=()`,]+/g) ?? [];
  const quoted = command.match(/(?<=['"])[^'"\n]*\/[^'"\n]*(?=['"])/g) ?? [];
  return [...new Set([...words, ...words.flatMap((word) => word.split(':')), ...quoted])].filter(Boolean);
}

function mayBeSame(a: string, b: string): boolean {
  const endsIn = (whole: string, tail: string): boolean => !tail.startsWith('/') && whole.endsWith(`/${tail}`);
  return a === b || endsIn(a, b) || endsIn(b, a);
}

/** Digests of the hosts and paths that earlier runs wrote secrets to, and of the lines there that were none. */
const memoryPath = (): string => join(stateFolder(), 'secret-files');
const digestOf = (...parts: string[]): string => checksum(parts.join('\0'), 'sha256').slice(0, 16);
/** Past this many digests no more lines are remembered, and later diffs mask more. */
const MAX_REMEMBERED = 250_000;

/** A line that is no secret, or the start of one up to its mask. */
const harmlessPart = (shown: string): string =>
  shown.includes(MASK) ? shown.slice(0, shown.indexOf(MASK)) + MASK : shown;

/** The files that are known to hold secrets. */
export class SecretFiles {
  private readonly byName = new Map<string, SecretFile[]>();
  /** By each folder above them. */
  private readonly byFolder = new Map<string, SecretFile[]>();
  private earlier: Promise<ReadonlySet<string>> | undefined;
  private readonly remembered = new Set<string>();

  get isEmpty(): boolean {
    return this.byName.size === 0;
  }

  add(given: string): SecretFile {
    const path = tailOf(given);
    const namesakes = this.byName.get(posix.basename(path)) ?? [];
    this.byName.set(posix.basename(path), namesakes);
    const known = namesakes.find((file) => file.path === path);
    if (known) return known;
    const file = { path, lines: new Map(), isOpaque: false, writtenOn: new Map() };
    namesakes.push(file);
    for (let below = path, above = posix.dirname(path); above !== below; below = above, above = posix.dirname(above)) {
      if (!this.byFolder.get(above)?.push(file)) this.byFolder.set(above, [file]);
    }
    return file;
  }

  /** Those that a path may lead to. */
  at(given: string): SecretFile[] {
    if (this.isEmpty) return [];
    const path = tailOf(given);
    return this.byName.get(posix.basename(path))?.filter((file) => mayBeSame(file.path, path)) ?? [];
  }

  /** Those at a path or below it. */
  within(path: string): SecretFile[] {
    return this.isEmpty ? [] : [...this.at(path), ...this.below(path)];
  }

  /** Those that a command names, also by a wildcard or their folder. A bare word counts only if the command changes its folder. */
  namedIn(command: string, changesFolder: boolean): SecretFile[] {
    if (this.isEmpty) return [];
    const recurses = RECURSES.test(command);
    return operandsOf(command).flatMap((word) => {
      if (/\/[^/]*[*?]/.test(word)) return this.below(word.replace(/\/[^/]*[*?].*/, ''));
      const named = this.at(word).filter(({ path }) => changesFolder || /[./]/.test(word) || path === word);
      return recurses ? [...named, ...this.below(word)] : named;
    });
  }

  /** The paths at or below this one that the run has filled with a secret. */
  writtenBelow(host: string, path: string): string[] {
    return this.within(path).flatMap((file) =>
      file.writtenOn.has(host) && file.path.startsWith('/') ? [file.path] : [],
    );
  }

  async hasPast(): Promise<boolean> {
    return (await this.recall()).size > 0;
  }

  /** Whether an earlier run on this controller wrote a secret there. */
  async heldSecret(host: string, paths: readonly string[]): Promise<boolean> {
    const earlier = await this.recall();
    return earlier.size > 0 && paths.some((path) => earlier.has(digestOf(host, tailOf(path))));
  }

  /** What earlier runs knew of these lines of a file that held a secret. */
  async recallLines(paths: readonly string[], lines: readonly string[]): Promise<Map<string, string>> {
    const earlier = await this.recall();
    const tails = [...new Set(paths.map(tailOf))];
    const wasShown = (shown: string): boolean => tails.some((path) => earlier.has(digestOf('', path, shown)));
    return new Map(
      lines.flatMap((line) => {
        const shown = [line, settingName(line) + MASK].find(wasShown);
        return shown === undefined ? [] : [[line, shown]];
      }),
    );
  }

  /** For later runs, which may replace or remove the secret without ever seeing it. `shown` are lines as they are shown. */
  async remember(host: string, path: string, shown: readonly string[]): Promise<void> {
    const earlier = await this.recall();
    const lines = earlier.size < MAX_REMEMBERED ? shown.map(harmlessPart) : [];
    const digests = [digestOf(host, tailOf(path)), ...lines.map((line) => digestOf('', tailOf(path), line))];
    const fresh = [...new Set(digests)].filter((digest) => !earlier.has(digest) && !this.remembered.has(digest));
    if (fresh.length === 0) return;
    for (const digest of fresh) this.remembered.add(digest);
    // The journal, which is kept beside it, has warned if the folder cannot be written.
    await appendFile(memoryPath(), `${fresh.join('\n')}\n`, { mode: 0o600 }).catch(() => {});
  }

  private recall(): Promise<ReadonlySet<string>> {
    this.earlier ??= readFile(memoryPath(), 'utf8').then(
      (text) => new Set(text.match(/\w+/g)),
      () => new Set(),
    );
    return this.earlier;
  }

  private below(folder: string): SecretFile[] {
    return this.byFolder.get(tailOf(folder).replace(/(?<=.)\/$/, '')) ?? [];
  }
}
