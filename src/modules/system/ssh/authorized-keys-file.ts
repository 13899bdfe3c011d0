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

/** Spells each key's line as Ansible does, and drops one that allows just what another line does. */
function tidied(lines: readonly string[]): string {
  const keys = lines.flatMap((line) => parseKey(line) ?? []);
  const hasOtherOptions = ({ key, options }: AuthorizedKey): boolean =>
    keys.some((other) => other.key === key && other.options !== options);
  const byMeaning = new Map<string, string>();
  for (const line of lines) {
    const key = parseKey(line);
    const spelt = key ? format(key) : withFinalNewline(line.replace(/\r\n$/, '\n'));
    const meaning = key ? `${key.options} ${key.key}` : spelt;
    // sshd goes by the first line that fits, so one may not move behind another for the same key.
    if (!key || !hasOtherOptions(key)) byMeaning.delete(meaning);
    byMeaning.set(meaning, spelt);
  }
  return [...byMeaning.values()].join('');
}

/** Whether a key has several lines. sshd tries each, while Ansible keeps only the last. */
export function repeatsKey(text: string): boolean {
  const keys = linesOf(text).flatMap((line) => parseKey(line)?.key ?? []);
  return new Set(keys).size < keys.length;
}

/** The text with these keys, and with `exclusive` nothing else. If it needs no change, nothing is tidied. */
export function withKeys(text: string, keys: readonly AuthorizedKey[], exclusive: boolean): string {
  const wanted = new Map(keys.map((key) => [key.key, key]));
  const missing = new Map(wanted);
  const kept = linesOf(text).filter((line) => {
    const found = parseKey(line);
    const key = found && wanted.get(found.key);
    if (!key) return !exclusive;
    if (!sameKey(found, key)) return false;
    missing.delete(key.key);
    return true;
  });
  if (missing.size === 0 && kept.join('') === text) return text;
  return tidied([...kept, ...[...missing.values()].map(format)]);
}

export function withoutKeys(text: string, keys: readonly AuthorizedKey[]): string {
  const kept = linesOf(text).filter((line) => !keys.some(({ key }) => key === parseKey(line)?.key));
  return kept.join('') === text ? text : tidied(kept);
}
