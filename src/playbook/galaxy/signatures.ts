import { parseBoolean } from '../../values/boolean.ts';
import type { Settings } from '../settings.ts';

/** With a keyring, ansible-galaxy checks the signatures that a server has for a collection. deployctl cannot. */
export function asksForSignatures({ written }: Settings): boolean {
  const given = (key: string): string | undefined =>
    written({ keys: `galaxy.${key}`, variables: `GALAXY_${key.toUpperCase()}` });
  return Boolean(given('gpg_keyring')) && !parseBoolean(given('disable_gpg_verify'));
}
