import { canBeSecret, isContainer, visitParts } from '../../template/secrecy.ts';
import type { Traced } from '../../values/origin.ts';
import type { Secrets } from '../secrets.ts';
import type { RenderWatcher, Variables } from '../variables.ts';
import type { KnownLines } from './files.ts';
import { isMessageWord } from './message-words.ts';
import { isOrdinaryName, isOrdinaryWord, keepKnownWords, MASK, maskWords, wordsOf } from './words.ts';

/** The secrets that one task, or one item of its loop, has been given on one host. */
export class TaskSecrets implements RenderWatcher {
  readonly given: Traced[] = [];
  /** A template or a file that it read is among them. */
  hasSecretContent = false;

  readSecret(value: Traced, isContent: boolean): void {
    this.given.push(value);
    this.hasSecretContent ||= isContent;
  }
}

/** Of the task that renders with these variables. */
export function secretsOf({ oversight }: Variables): TaskSecrets {
  return oversight.watchers.find((watcher) => watcher instanceof TaskSecrets) ?? new TaskSecrets();
}

/** Gives the exposure of a task to the secrets that it has been given by then. */
export function exposureOf(variables: Variables, secrets: Secrets): () => Exposure {
  const { given } = secretsOf(variables);
  let made: { readonly exposure: Exposure; readonly count: number } | undefined;
  return () => {
    if (made?.count !== given.length) made = { exposure: new Exposure(secrets, given), count: given.length };
    return made.exposure;
  };
}

/** How each line of a text is shown, given how the whole is. */
export function shownLines(text: string, shown: string): [string, string][] {
  const [lines, masked] = [text.split('\n'), shown.split('\n')];
  const isAligned =
    lines.length === masked.length && masked.every((line, at) => lines[at]?.startsWith(line.split(MASK)[0] ?? ''));
  if (isAligned) return lines.map((line, at) => [line, masked[at] ?? MASK]);
  const clear = new Set(masked);
  const starts = startsOfMasked(masked);
  return lines.map((line) => [line, clear.has(line) || !line.trim() ? line : `${startIn(starts, line) ?? ''}${MASK}`]);
}

/** What stands before the first mask, of the lines that have one. */
export function startsOfMasked(lines: Iterable<string>): Set<string> {
  return new Set([...lines].flatMap((line) => (line.includes(MASK) ? [line.slice(0, line.indexOf(MASK))] : [])));
}

const MAX_START_LENGTH = 200;

/** The longest of `starts` that the line starts with. */
export function startIn(starts: ReadonlySet<string>, line: string): string | undefined {
  for (let length = Math.min(line.length, MAX_START_LENGTH); starts.size > 0 && length > 0; length--)
    if (starts.has(line.slice(0, length))) return line.slice(0, length);
  return undefined;
}

/**
 * Masks the text that comes out of one task, by what went in. Within the task even a short or common word is masked,
 * since there it does not stand by chance.
 */
export class Exposure {
  private readonly unread: Traced[];
  private readonly secretLines = new Map<string, string>();
  private readonly texts = new Map<string, string>();
  private readonly secretWords = new Set<string>();
  private readonly secretNumbers = new Set<string>();
  private readonly clearWords = new Set<string>();
  private readonly clearLines = new Set<string>();

  /** `inputs` are all that the task was given, secret or not. `files` are those that it names. */
  constructor(
    private readonly secrets: Secrets,
    inputs: readonly Traced[],
    private readonly files: readonly KnownLines[] = [],
  ) {
    this.unread = [...inputs];
  }

  /** How each line of the secret texts is shown. */
  get lines(): ReadonlyMap<string, string> {
    this.readInputs();
    return this.secretLines;
  }

  get hasSecrets(): boolean {
    this.readInputs();
    return this.texts.size > 0;
  }

  /** The same, with what is known of the lines of further files. */
  knowing(files: readonly KnownLines[]): Exposure {
    return Object.create(this, { files: { value: [...this.files, ...files] } });
  }

  /** For text that holds the secrets as they are or quoted, if at all. */
  maskQuoted(text: string): string {
    this.readInputs();
    const known = this.texts.get(text);
    if (known !== undefined) return known;
    const masked = this.secrets.maskText(text);
    return this.hasSecrets ? maskWords(masked, (word) => this.secretWords.has(word)) : masked;
  }

  /** For an error's message, which may also quote any part of a secret. */
  maskMessage(text: string): string {
    const masked = this.maskQuoted(text);
    if (!this.hasSecrets || this.texts.has(text)) return masked;
    // Every run of four letters, so that the cost does not grow with the number of secrets for each word.
    const runsOf = (word: string): string[] =>
      Array.from({ length: word.length - 3 }, (_, at) => word.slice(at, at + 4).toLowerCase());
    const runs = new Set([...this.secretWords].flatMap(runsOf));
    const isPart = (word: string): boolean => {
      const own = runsOf(word);
      return own.length > 0 && !this.isKnown(word) && own.slice(-2).every((run) => runs.has(run));
    };
    return maskWords(masked, isPart);
  }

  /** For text that a program has computed, in which the secrets may be in any encoding. */
  maskComputed(text: string): string {
    this.readInputs();
    const known = this.texts.get(text);
    if (known !== undefined) return known;
    const isKnown = (word: string): boolean => this.isKnown(word);
    const isKnownInProse = (word: string): boolean => /^\d{1,5}$/.test(word) || isKnown(word);
    return text.replace(
      /[^\n]+/g,
      (line) =>
        this.knownLine(line) ??
        (this.clearLines.has(line) && wordsOf(line).every(isKnown)
          ? line
          : keepKnownWords(this.secrets.maskText(line), this.isProse(line) ? isKnownInProse : isKnown)),
    );
  }

  knownLine(line: string): string | undefined {
    return this.lines.get(line) ?? this.files.find(({ lines }) => lines.has(line))?.lines.get(line);
  }

  /** Put off, since a task that only hands its secrets on, as `set_fact` does, has no text to mask. */
  private readInputs(): void {
    if (this.unread.length === 0) return;
    for (const input of this.unread.splice(0)) {
      visitParts(input, (part, isSecret, isKey) => {
        if (isContainer(part) || !canBeSecret(part)) return;
        const text = String(part);
        if (isSecret && !(isKey && isOrdinaryName(text))) this.addSecret(text, this.secrets.shown(part));
        else this.addClear(this.secrets.maskText(text, false));
      });
    }
  }

  /** In a sentence, a few numbers are codes and line numbers. In a dump of bytes, or beside a PIN, they may be the secret. */
  private isProse(line: string): boolean {
    if (this.secretNumbers.size > 0 || !/\d/.test(line)) return false;
    const words = wordsOf(line);
    const known = words.filter((word) => word.length > 2 && !/\d/.test(word) && this.isKnown(word));
    return known.length > 2 && words.filter((word) => /^\d/.test(word)).length <= 3;
  }

  private isKnown(word: string): boolean {
    return !this.secretWords.has(word) && (this.clearWords.has(word) || isOrdinaryWord(word) || isMessageWord(word));
  }

  private addClear(text: string): void {
    for (const word of wordsOf(text)) this.clearWords.add(word);
    // A lone character may as well be a piece of a secret.
    for (const line of text.split('\n')) if (line.length > 2) this.clearLines.add(line);
  }

  private addSecret(text: string, shown: string): void {
    if (this.texts.has(text)) return;
    this.texts.set(text, shown);
    for (const [line, masked] of shownLines(text, shown))
      if (line !== masked || !this.secretLines.has(line)) this.secretLines.set(line, masked);
    const clear = new Set(wordsOf(shown));
    for (const word of clear) this.clearWords.add(word);
    const isLong = shown === MASK && text.trim().includes('\n');
    for (const word of wordsOf(text)) {
      if (clear.has(word) || (isLong && (isOrdinaryWord(word) || word.length < 3))) continue;
      this.secretWords.add(word);
      if (/^\d+$/.test(word)) this.secretNumbers.add(word);
    }
  }
}
