import { MASK, type Secrets } from '../engine/secrets.ts';
import { canBeSecret, isContainer } from '../template/secrecy.ts';
import { keysOrigin, originOf, SECRET, type Traced, traceEntries, traceItems, untraced } from '../values/origin.ts';
import type { Dict, Value } from '../values/value.ts';

/** A private key as PEM or as the base64 of that, a kubeconfig's, or a kubeadm token. */
const CREDENTIAL = /PRIVATE KEY-----|LS0tLS1CRUdJTiB(?!DRVJU)|client-key-data|\b[a-z0-9]{6}\.[a-z0-9]{16}\b/;
const SECRET_SETTING =
  /(pass(word|wd|phrase)?|secret|token|auth|[_-]key)["']?\s*[:=]|_pass\s|kind"?:\s*"?Secret|:\/\/[^\s/]+:[^\s/]+@/i;

/** A wider net than `looksSecret`. Where a known secret was masked, its unknown predecessor may stand beside it. */
export function mayHoldSecret(text: string): boolean {
  return text.includes(MASK) || SECRET_SETTING.test(text);
}

export function looksSecret(text: string, secrets: readonly Secrets[]): boolean {
  return CREDENTIAL.test(text) || secrets.some((known) => !known.isEmpty && known.maskText(text) !== text);
}

/** Whether a result is marked as secret anywhere, or holds a known secret, a credential, or a Kubernetes Secret, also as the base64 that `slurp` gives. */
export function holdsSecret(given: Traced, secrets: readonly Secrets[]): boolean {
  const value = untraced(given);
  if (!isContainer(value) && originOf(given) & SECRET) return canBeSecret(value);
  if (typeof value === 'string' || typeof value === 'bigint') return looksSecret(String(value), secrets);
  if (Array.isArray(value)) return traceItems(given as Traced<Value[]>).some((item) => holdsSecret(item, secrets));
  if (!(value instanceof Map)) return false;
  if (value.get('kind') === 'Secret') return true;
  const content = value.get('encoding') === 'base64' ? value.get('content') : undefined;
  if (typeof content === 'string' && looksSecret(Buffer.from(content, 'base64').toString(), secrets)) return true;
  const mapping = given as Traced<Dict>;
  if (keysOrigin(mapping) & SECRET && value.size > 0) return true;
  return traceEntries(mapping).some(([key, item]) => holdsSecret(key, secrets) || holdsSecret(item, secrets));
}
