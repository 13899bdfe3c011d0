import { parameterNames } from '../../modules/arguments.ts';
import type { Module } from '../../modules/contract.ts';
import { mapLeaves } from '../../template/secrecy.ts';
import { type Data, type DataMap, EncryptedText, TemplateText } from '../../values/data.ts';
import type { Dict, Value } from '../../values/value.ts';
import type { Secrets } from '../secrets.ts';
import { credentialLines, secretManifestLines } from './credentials.ts';
import { MASK, namesSecret } from './words.ts';

const CREDENTIAL_HEADER = /^((proxy-)?authorization|cookie|(x-)?api-?key)$/i;

function asWritten(data: Data): Value {
  if (data instanceof TemplateText) return data.source;
  return data instanceof EncryptedText ? MASK : (data as Value);
}

function withoutCredentials(text: string): string {
  const shown = new Map([...credentialLines(text), ...secretManifestLines(text)]);
  return shown.size === 0 ? text : text.replace(/.+/g, (line) => shown.get(line) ?? line);
}

function maskedByName(value: Value, isSecret: (name: string) => boolean): Value {
  if (Array.isArray(value)) return value.map((item) => maskedByName(item, namesSecret));
  if (typeof value === 'string') return withoutCredentials(value);
  if (!(value instanceof Map)) return value;
  const hides = (name: string): boolean =>
    isSecret(name) ||
    CREDENTIAL_HEADER.test(name) ||
    (value.get('kind') === 'Secret' && /^(data|stringData)$/.test(name));
  const shown = (name: string, item: Value): Value =>
    hides(name) && item !== null && typeof item !== 'boolean' ? MASK : maskedByName(item, namesSecret);
  return new Map([...value].map(([name, item]) => [name, shown(String(name), item)]));
}

/**
 * Variables or a module's arguments, with templates as they are written. No module has seen them yet to say what is
 * secret, so what calls itself a password, a key or a Kubernetes Secret is hidden too.
 */
export function maskWritten(values: DataMap, secrets: Secrets, module?: Module): Dict {
  const names = module && parameterNames(module);
  const isSecret = (name: string): boolean =>
    namesSecret(name) || Boolean(module?.parameters[names?.get(name) ?? '']?.secret);
  return maskedByName(secrets.maskValue(mapLeaves(values, asWritten)), isSecret) as Dict;
}
