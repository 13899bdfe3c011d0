import type { Key, Value } from '../values/value.ts';

export const MASK = '********';
/** Masking shorter texts, such as `yes` or `1`, would make the output unreadable and show where they stood. */
export const MIN_SECRET_LENGTH = 4;

/** The forms in which a secret is likely to turn up: as it is, by the line, quoted for JSON or a shell, in base64. */
function formsOf(secret: string): string[] {
  const lines = secret.includes('\n') ? secret.split('\n').map((line) => line.trim()) : [];
  const quoted = [JSON.stringify(secret).slice(1, -1), secret.replaceAll("'", `'"'"'`)];
  const encoded = secret.length < MIN_SECRET_LENGTH ? [] : [Buffer.from(secret).toString('base64')];
  return [secret, ...lines, ...quoted, ...encoded];
}

/** The texts that must appear in no output. */
export class Secrets {
  private readonly added = new Set<string>();
  private readonly forms = new Set<string>();
  private longestFirst: string[] | undefined;

  get isEmpty(): boolean {
    return this.forms.size === 0;
  }

  add(secret: string): void {
    if (this.added.has(secret)) return;
    this.added.add(secret);
    for (const form of formsOf(secret)) if (form.length >= MIN_SECRET_LENGTH) this.forms.add(form);
    this.longestFirst = undefined;
  }

  maskText(text: string): string {
    this.longestFirst ??= [...this.forms].sort((a, b) => b.length - a.length);
    return this.longestFirst.reduce((masked, form) => masked.replaceAll(form, MASK), text);
  }

  maskValue(value: Value): Value {
    if (typeof value === 'string') return this.maskText(value);
    if (typeof value === 'bigint') return this.forms.has(String(value)) ? MASK : value;
    if (Array.isArray(value)) return value.map((item) => this.maskValue(item));
    if (!(value instanceof Map)) return value;
    // Only a key that is a secret as a whole is masked, or a password such as `mode` would garble every result.
    const maskKey = (key: Key): Key => (this.forms.has(String(key)) ? MASK : key);
    return new Map([...value].map(([key, item]) => [maskKey(key), this.maskValue(item)]));
  }
}
