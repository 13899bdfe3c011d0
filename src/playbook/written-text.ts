import { mapLeaves } from '../template/secrecy.ts';
import { authored, type Data, type DataMap, EncryptedText, TemplateText } from '../values/data.ts';
import type { Dict, Value } from '../values/value.ts';

/** A piece cut out of `whole`. It is a template only if the whole was, so `!unsafe` text stays text. */
export function partOf(whole: Data, part: string): string | TemplateText {
  return whole instanceof TemplateText ? authored(part, whole.position) : part;
}

/** The same text for data that was written the same, wherever it stands. */
export function fingerprint(data: Data | undefined): string {
  if (data instanceof Map) return `{${[...data].map(([key, item]) => `${fingerprint(key)}:${fingerprint(item)}`)}}`;
  if (Array.isArray(data)) return `[${data.map(fingerprint)}]`;
  if (data instanceof TemplateText) return JSON.stringify(data.source);
  if (typeof data === 'object' && data !== null && 'ciphertext' in data) return data.ciphertext;
  return typeof data === 'string' ? JSON.stringify(data) : String(data);
}

/** The values not rendered and not decrypted. */
export function asWritten(values: DataMap): Dict {
  return mapLeaves(values, (data) => {
    if (data instanceof TemplateText) return data.source;
    return data instanceof EncryptedText ? data.ciphertext : (data as Value);
  });
}
