import type { SecretKeeper } from '../template/contract.ts';
import { canBeSecret, isContainer, visitParts } from '../template/secrecy.ts';
import { COMPOSED, keysOrigin, originOf, SECRET, type Traced, traceEntry, untraced } from '../values/origin.ts';
import type { Dict, Key, Value } from '../values/value.ts';
import { SecretFiles } from './secrecy/files.ts';
import { piecesOf, textsToSeek } from './secrecy/sought-texts.ts';
import { TextSearch } from './secrecy/text-search.ts';
import { isOrdinaryName, MASK, wordsOf } from './secrecy/words.ts';

export { MASK };

/**
 * What a run knows of its secrets. A value is masked if its origin says that it is secret. Text that has no origin, as
 * what a host returns, is searched for the secrets that are distinctive enough to be told from chance.
 */
export class Secrets implements SecretKeeper {
  readonly files = new SecretFiles();
  private readonly search = new TextSearch();
  /** The texts that have been put in the search, with whether they were a source's. */
  private readonly searched = new Map<string, boolean>();
  /** How each text is shown that is secret only in part. */
  private readonly shownAs = new Map<string, string>();
  private readonly inPieces = new Set<string>();
  private readonly noted = new WeakSet<object>();
  private isUsed = false;

  get isEmpty(): boolean {
    return !this.isUsed;
  }

  /** Says that there is a secret, whose text need not be looked for. */
  startUsing(): void {
    this.isUsed = true;
  }

  /** For the text of a source, such as a vault or a password. */
  add(secret: string): void {
    this.lookFor(secret, true);
  }

  note(value: Traced): void {
    const bare = untraced(value);
    if (isContainer(bare) && this.noted.has(bare)) return;
    if (isContainer(bare)) this.noted.add(bare);
    visitParts(value, (part, isSecret, isKey) => {
      if (!isSecret || isContainer(part)) return;
      this.isUsed = true;
      if (!isKey && canBeSecret(part) && this.shown(part) === MASK) this.lookFor(String(part), false);
    });
  }

  /** For secrets that every program is given: parts of them are looked for too. */
  noteInPieces(value: Traced): void {
    visitParts(value, (part, isSecret) => {
      if (!isSecret || typeof part !== 'string' || this.inPieces.has(part)) return;
      this.inPieces.add(part);
      const shown = new Set(wordsOf(this.shown(part)));
      const words = wordsOf(part).filter((word) => !shown.has(word));
      for (const piece of words.flatMap(piecesOf)) this.search.add(piece, false);
    });
  }

  /** Whether a text is, as a whole, a distinctive secret from a source. */
  isSecret(text: string): boolean {
    return this.searched.get(text) === true && this.search.has(text, false);
  }

  readsSecretFile(command: string): boolean {
    return this.files.namedIn(command, true).length > 0;
  }

  showAs(text: string, shown: string): void {
    this.isUsed = true;
    if (this.shownAs.has(text) || shown === MASK) return;
    // A mask for each character would tell the length.
    this.shownAs.set(text, shown.replace(/\*{8}(?:[^\w\n*]{0,2}\*{8}){2,}/g, MASK));
  }

  showNothingOf(text: string): void {
    this.isUsed = true;
    this.shownAs.set(text, MASK);
  }

  /** What may be shown of a value that is marked as secret. */
  shown(secret: Value): string {
    return (typeof secret === 'string' && this.shownAs.get(secret)) || MASK;
  }

  /** For a name that was rendered and has lost its origin since. */
  maskName(name: string): string {
    return this.searched.has(name) ? MASK : this.maskText(this.shownAs.get(name) ?? name, false);
  }

  /** `withWords` is off for text that the user wrote, where a secret that is a plain word stands by chance. */
  maskText(text: string, withWords = true): string {
    return this.search.mask(text, withWords);
  }

  maskValue(given: Traced, withWords = true): Value {
    const value = untraced(given);
    const origin = originOf(given);
    if (value instanceof Map) return this.maskMapping(given as Traced<Dict>, withWords);
    if (Array.isArray(value)) return value.map((item, at) => this.maskValue(traceEntry(given, at, item), withWords));
    if (origin & SECRET && canBeSecret(value)) return this.maskText(this.shown(value), false);
    if (typeof value === 'string') return this.maskText(value, withWords && !(origin & COMPOSED));
    return typeof value === 'bigint' && this.search.has(String(value), withWords) ? MASK : value;
  }

  /** Whether any part of a value is marked as secret, or holds a distinctive one. */
  holds(value: Traced): boolean {
    let found = false;
    visitParts(value, (part, isSecret, isKey) => {
      if (found || isContainer(part) || !canBeSecret(part)) return;
      const text = String(part);
      found = isSecret ? !(isKey && isOrdinaryName(text)) : this.maskText(text, false) !== text;
    });
    return found;
  }

  private maskMapping(mapping: Traced<Dict>, withWords: boolean): Dict {
    const hasSecretKeys = keysOrigin(mapping) & SECRET;
    const masked: Dict = new Map();
    for (const [key, item] of untraced(mapping)) {
      const shown = this.maskKey(key, hasSecretKeys !== 0);
      masked.set(
        shown !== key && masked.has(shown) ? `${shown} (${masked.size + 1})` : shown,
        this.maskValue(traceEntry(mapping, key, item), withWords),
      );
    }
    return masked;
  }

  private maskKey(key: Key, isSecret: boolean): Key {
    if (!canBeSecret(key)) return key;
    const text = String(key);
    if (isSecret && (!isOrdinaryName(text) || this.searched.has(text))) return this.shown(key);
    const masked = this.maskText(text, false);
    return masked === text ? key : masked;
  }

  private lookFor(secret: string, isSource: boolean): void {
    this.isUsed = true;
    const wasSource = this.searched.get(secret);
    if (wasSource || wasSource === isSource) return;
    this.searched.set(secret, isSource);
    for (const [text, asWord] of textsToSeek(secret, isSource)) this.search.add(text, asWord);
  }
}
