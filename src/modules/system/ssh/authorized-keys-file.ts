import { linesOf, withFinalNewline } from '../../../host/text.ts';

export interface AuthorizedKey {
  readonly options: string;
  readonly type: string;
  readonly key: string;
  readonly comment: string;
}

const KEY_LINE =
  /^(?:((?:"(?:\\.|[^"\\])*"|[^\s"])+)\s+)??((?:ssh|ecdsa|sk|rsa|webauthn)-[\w@.-]+)\s+([A-Za-z0-9+/]+=*)(?:\s+(.*))?$/;

export function parseKey(line: string): AuthorizedKey | undefined {
  const [, options = '', type, key = '', comment = ''] = KEY_LINE.exec(line.trim()) ?? [];
  return type && !options.startsWith('#') ? { options, type, key, comment } : undefined;
}

/** The options one by one; a comma in quotes separates nothing. */
export function splitOptions(options: string): string[] {
  return (options.match(/(?:"(?:\\.|[^"\\])*"|[^,"])+/g) ?? []).map((option) => option.trim());
}

const format = ({ options, type, key, comment }: AuthorizedKey): string =>
  `${options && `${options} `}${type} ${key} ${comment}\n`;

function sameKey(one: AuthorizedKey, other: AuthorizedKey): boolean {
  const normal = (key: AuthorizedKey): string =>
    format({ ...key, options: splitOptions(key.options).sort().join(',') });
  return normal(one) === normal(other);
}

/** A line as Ansible spells it. Lines are written in the order of their ranks. */
interface RankedLine {
  readonly text: string;
  readonly key?: AuthorizedKey;
  readonly rank: number;
}

/** Without those that say just what another does. */
function distinctLines(text: string): RankedLine[] {
  const lines = linesOf(text).map((line, rank) => {
    const key = parseKey(line);
    return { text: key ? format(key) : withFinalNewline(line.replace(/\r\n$/, '\n')), key, rank };
  });
  const keys = lines.flatMap(({ key }) => key ?? []);
  const byMeaning = new Map<string, RankedLine>();
  for (const line of lines) {
    const { key } = line;
    const meaning = key ? `${key.options} ${key.key}` : line.text;
    // sshd goes by the first line that fits, so one may not move behind another for the same key.
    const earlier = key && hasRival(key, keys) ? byMeaning.get(meaning) : undefined;
    byMeaning.set(meaning, { ...line, rank: earlier?.rank ?? line.rank });
  }
  return [...byMeaning.values()];
}

const textOf = (lines: readonly RankedLine[]): string =>
  lines
    .toSorted((one, other) => one.rank - other.rank)
    .map(({ text }) => text)
    .join('');

const hasRival = ({ key, options }: AuthorizedKey, keys: readonly AuthorizedKey[]): boolean =>
  keys.some((other) => other.key === key && other.options !== options);

/** The keys that stand on several lines with other options. sshd tries each line, while Ansible sees only the last. */
export function contestedKeys(text: string): string[] {
  const keys = linesOf(text).flatMap((line) => parseKey(line) ?? []);
  return keys.filter((key) => hasRival(key, keys)).map(({ key }) => key);
}

/** The text with these keys, and with `exclusive` nothing else. If it needs no change, nothing is tidied. */
export function withKeys(text: string, keys: readonly AuthorizedKey[], exclusive: boolean): string {
  const lines = distinctLines(text);
  const count = new Set(lines.map((line) => line.key?.key ?? line.text)).size;
  const wanted = new Map(keys.map((key) => [key.key, key]));
  const isWelcome = ({ key }: RankedLine): boolean => {
    const given = key && wanted.get(key.key);
    return given ? sameKey(key, given) : !exclusive;
  };
  const isThere = (key: string): boolean => lines.some((line) => line.key?.key === key);
  if (lines.every(isWelcome) && [...wanted.keys()].every(isThere)) return text;
  let kept = lines;
  for (const [index, key] of keys.entries()) {
    const own = kept.findLast((line) => line.key?.key === key.key);
    const line = own?.key && sameKey(own.key, key) ? own : { text: format(key), key, rank: count + index };
    kept = [...kept.filter((other) => other.key?.key !== key.key || other === line), ...(line === own ? [] : [line])];
  }
  return textOf(kept.filter(isWelcome));
}

export function withoutKeys(text: string, keys: readonly AuthorizedKey[]): string {
  const lines = distinctLines(text);
  const kept = lines.filter((line) => !keys.some(({ key }) => key === line.key?.key));
  return kept.length === lines.length ? text : textOf(kept);
}

/** Whether a task names one key in two ways, of which only the last counts. */
export function contradictsItself(keys: readonly AuthorizedKey[]): boolean {
  return keys.some((key) => keys.some((other) => other.key === key.key && !sameKey(key, other)));
}
