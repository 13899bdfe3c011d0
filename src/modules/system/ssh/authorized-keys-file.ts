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
  `${[options, type, key, comment].filter(Boolean).join(' ')}\n`;

function sameKey(one: AuthorizedKey, other: AuthorizedKey): boolean {
  const normal = (key: AuthorizedKey): string =>
    format({ ...key, options: splitOptions(key.options).sort().join(',') });
  return normal(one) === normal(other);
}

/** The text with these keys, and with `exclusive` no others. Comments stay. */
export function withKeys(text: string, keys: readonly AuthorizedKey[], exclusive: boolean): string {
  const wanted = new Map(keys.map((key) => [key.key, key]));
  const missing = new Map(wanted);
  const lines = linesOf(text).map((line) => {
    const found = parseKey(line);
    const key = found && wanted.get(found.key);
    if (!key) return exclusive && /^[^#]/.test(line.trim()) ? '' : line;
    missing.delete(key.key);
    return sameKey(found, key) ? line : format(key);
  });
  const kept = lines.join('');
  return missing.size === 0 ? kept : withFinalNewline(kept) + [...missing.values()].map(format).join('');
}

export function withoutKeys(text: string, keys: readonly AuthorizedKey[]): string {
  return linesOf(text)
    .filter((line) => !keys.some(({ key }) => key === parseKey(line)?.key))
    .join('');
}
