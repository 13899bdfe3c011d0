import { isIP } from 'node:net';
import type { CipherAlgorithm, KexAlgorithm, MacAlgorithm, ServerHostKeyAlgorithm } from 'ssh2';
import type { SshConfig } from './config.ts';
import { identityPaths } from './keyring.ts';
import { exists } from './known-hosts.ts';

/** Options that change how a host is reached or trusted, and that only OpenSSH implements. */
const OPENSSH_OPTIONS = [
  'bindinterface',
  'certificatefile',
  'dynamicforward',
  'forwardagent',
  'forwardx11',
  'gssapidelegatecredentials',
  'gssapikeyexchange',
  'hostbasedauthentication',
  'knownhostscommand',
  'localforward',
  'nohostauthenticationforlocalhost',
  'permitlocalcommand',
  'pkcs11provider',
  'proxyusefdpass',
  'refuseconnection',
  'remotecommand',
  'remoteforward',
  'revokedhostkeys',
  'tunnel',
  'verifyhostkeydns',
];

/** What ssh2 does well, quickest first. AES-GCM runs in OpenSSL whether or not ssh2's own binding was built. */
const KEX: KexAlgorithm[] = [
  'curve25519-sha256',
  'curve25519-sha256@libssh.org',
  'ecdh-sha2-nistp256',
  'ecdh-sha2-nistp384',
  'ecdh-sha2-nistp521',
];
const CIPHERS: CipherAlgorithm[] = [
  'aes128-gcm@openssh.com',
  'aes256-gcm@openssh.com',
  'aes128-ctr',
  'aes192-ctr',
  'aes256-ctr',
];
const MACS: MacAlgorithm[] = [
  'hmac-sha2-256-etm@openssh.com',
  'hmac-sha2-512-etm@openssh.com',
  'hmac-sha2-256',
  'hmac-sha2-512',
];
const HOST_KEYS: ServerHostKeyAlgorithm[] = [
  'ssh-ed25519',
  'ecdsa-sha2-nistp256',
  'ecdsa-sha2-nistp384',
  'ecdsa-sha2-nistp521',
  'rsa-sha2-512',
  'rsa-sha2-256',
];

export interface Algorithms {
  readonly kex: KexAlgorithm[];
  readonly cipher: CipherAlgorithm[];
  readonly hmac: MacAlgorithm[];
  readonly serverHostKey: ServerHostKeyAlgorithm[];
}

/** The algorithms that ssh2 has and the configuration allows. */
export function algorithmsFor(config: SshConfig): Algorithms {
  const allowed = <T extends string>(ours: T[], option: string): T[] => {
    const theirs = config.list(option);
    return theirs ? ours.filter((name) => theirs.includes(name)) : ours;
  };
  return {
    kex: allowed(KEX, 'kexalgorithms'),
    cipher: allowed(CIPHERS, 'ciphers'),
    hmac: allowed(MACS, 'macs'),
    serverHostKey: allowed(HOST_KEYS, 'hostkeyalgorithms'),
  };
}

/** Whether the configuration asks for something that ssh2 cannot do. */
export async function needsOpenSsh(config: SshConfig): Promise<boolean> {
  return (
    config.destination.program !== 'ssh' ||
    OPENSSH_OPTIONS.some((option) => config.isOn(option)) ||
    (config.isOn('checkhostip') && !isIP(config.hostname)) ||
    (config.get('rekeylimit') ?? '0 0') !== '0 0' ||
    Object.values(algorithmsFor(config)).some((names) => names.length === 0) ||
    (await Promise.all(identityPaths(config).map((path) => exists(`${path}-cert.pub`)))).includes(true)
  );
}
