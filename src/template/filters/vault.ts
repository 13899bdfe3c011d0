import { wait } from '../../controller/suspension.ts';
import { UserError } from '../../errors.ts';
import { encryptVault, isVaultFile, Vault, type VaultSecret } from '../../formats/vault.ts';
import { decodeText, encodeText } from '../../values/bytes.ts';
import { asText, REQUIRED } from '../../values/callable.ts';
import { defined, str, truthy } from '../../values/python.ts';
import { Undecryptable, type Value } from '../../values/value.ts';
import { acceptingUndefined, define, type FunctionTable } from './define.ts';

const FILTER_VAULT_ID = 'filter_default';

function secretOf({ secret, vault_id }: { secret: Value; vault_id: Value }): VaultSecret {
  return { id: str(vault_id), password: encodeText(asText(secret, 'the secret')) };
}

export const vaultFilters: FunctionTable = {
  unvault: acceptingUndefined(
    define({ secret: REQUIRED, vault_id: FILTER_VAULT_ID }, (input, args, { environment }) => {
      const text = input instanceof Undecryptable ? input.ciphertext : asText(defined(input));
      if (!isVaultFile(Buffer.from(text))) return text;
      const vault = new Vault([secretOf(args)]);
      const plaintext = decodeText(wait(() => vault.decrypt(text)));
      environment.markSecret(plaintext);
      return plaintext;
    }),
  ),
  vault: define({ secret: REQUIRED, salt: null, vault_id: FILTER_VAULT_ID, wrap_object: false }, (input, args) => {
    if (truthy(args.wrap_object)) throw new UserError('wrap_object=true is not supported');
    const salt = args.salt === null ? undefined : encodeText(str(args.salt));
    const [plaintext, secret] = [encodeText(asText(input)), secretOf(args)];
    return wait(() => encryptVault(plaintext, secret, salt), salt ? undefined : 'read');
  }),
};
