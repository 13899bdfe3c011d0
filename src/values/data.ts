import type { Position } from '../errors.ts';
import { copyOrigins } from './origin.ts';
import type { Key, PyObject } from './value.ts';

/** Text with template syntax that was read from the user's own files or flags. Nothing else is ever evaluated. */
export class TemplateText {
  constructor(
    readonly source: string,
    readonly position?: Position,
  ) {}
}

/** A `!vault` value. It is decrypted when used, so a run needs only the passwords of the values it uses. */
export class EncryptedText {
  constructor(
    readonly ciphertext: string,
    readonly position?: Position,
  ) {}
}

/** What the user wrote, before templates are rendered. Every `Value` is also `Data`. */
export type Data =
  null | boolean | bigint | number | string | PyObject | TemplateText | EncryptedText | Data[] | DataMap;
export type DataMap = Map<Key, Data>;

const TEMPLATE_SYNTAX = /\{[{%#]|^#jinja2:/;

export function hasTemplateSyntax(text: string): boolean {
  return TEMPLATE_SYNTAX.test(text);
}

/** A template, if the text has any syntax of one. Call it only on what was read from the user's files or flags. */
export function authored(text: string, position?: Position): string | TemplateText {
  return hasTemplateSyntax(text) ? new TemplateText(text, position) : text;
}

/** The text as it was written, for a scalar that is text. */
export function writtenText(data: Data | undefined): string | undefined {
  if (data instanceof TemplateText) return data.source;
  return typeof data === 'string' ? data : undefined;
}

/** The value below these keys of nested mappings. */
export function dig(data: Data | undefined, ...keys: string[]): Data | undefined {
  return keys.reduce((inner, key) => (inner instanceof Map ? inner.get(key) : undefined), data);
}

type Container = DataMap | readonly Data[];
interface Places {
  readonly start: Position;
  /** By key for a mapping, by index for a list. */
  readonly entries: ReadonlyMap<Key, Position>;
}
const places = new WeakMap<Container, Places>();

export function rememberPositions(container: Container, start: Position, entries: ReadonlyMap<Key, Position>): void {
  places.set(container, { start, entries });
}

/** The wanted entries of a mapping, which keep their places and origins. */
export function subset(mapping: DataMap, isWanted: (key: Key) => boolean): DataMap {
  const part: DataMap = new Map([...mapping].filter(([key]) => isWanted(key)));
  const known = places.get(mapping);
  if (known) places.set(part, known);
  return copyOrigins(mapping, part);
}

/** Where an entry (or, without a key, the container) was written. */
export function positionOf(container: Container, key?: Key): Position | undefined {
  const known = places.get(container);
  return (key === undefined ? undefined : known?.entries.get(key)) ?? known?.start;
}
