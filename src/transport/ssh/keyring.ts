import ssh2, { type ParsedKey } from 'ssh2';
import type { SshConfig } from './config.ts';
import { exists, keyType, readOrEmpty } from './known-hosts.ts';
import type { Questions } from './questions.ts';

const PASSPHRASE_ATTEMPTS = 3;

export interface KeyFile {
  readonly path: string;
  readonly state: 'missing' | 'plain' | 'encrypted' | 'public' | 'foreign';
  readonly privateKey?: ParsedKey;
  /** In SSH's wire format. */
  readonly publicKey?: Buffer;
}

export function identityPaths(config: SshConfig): string[] {
  return config.all('identityfile').flatMap((path) => (path === 'none' ? [] : [config.path(path)]));
}

export function agentSocket(config: SshConfig): string | undefined {
  const [setting = 'SSH_AUTH_SOCK'] = config.all('identityagent');
  if (setting === 'none') return undefined;
  const isVariable = /^(SSH_AUTH_SOCK|\$\w+)$/.test(setting);
  return isVariable ? process.env[setting.replace('$', '')] : config.path(setting);
}

/** The user's keys. Each is parsed, and its passphrase asked for, once in a run. */
export class Keyring {
  private readonly files = new Map<string, Promise<KeyFile>>();
  private readonly unlocked = new Map<string, Promise<ParsedKey | undefined>>();

  constructor(private readonly questions: Questions) {}

  async file(path: string): Promise<KeyFile> {
    const reading = this.files.get(path) ?? readKeyFile(path);
    this.files.set(path, reading);
    const file = await reading;
    // An earlier task may yet write it.
    if (file.state === 'missing') this.files.delete(path);
    return file;
  }

  /** An agent that does not answer holds no keys. */
  agentKeys(socket: string): Promise<ParsedKey[]> {
    return new Promise((resolve) => {
      new ssh2.OpenSSHAgent(socket).getIdentities((_, keys) => resolve((keys ?? []) as ParsedKey[]));
    });
  }

  unlock(path: string): Promise<ParsedKey | undefined> {
    const key = this.unlocked.get(path) ?? this.askPassphrase(path);
    this.unlocked.set(path, key);
    return key;
  }

  private async askPassphrase(path: string): Promise<ParsedKey | undefined> {
    for (let attempt = 0; attempt < PASSPHRASE_ATTEMPTS; attempt++) {
      const passphrase = await this.questions.askSecret(`Passphrase for the key ${path}: `);
      if (!passphrase) break;
      const key = ssh2.utils.parseKey(await readOrEmpty(path), passphrase);
      if (!(key instanceof Error)) return key;
    }
    return undefined;
  }
}

async function readKeyFile(path: string): Promise<KeyFile> {
  if (!(await exists(path)) && !(await exists(`${path}.pub`))) return { path, state: 'missing' };
  const text = (await readOrEmpty(path)).trim();
  const key = ssh2.utils.parseKey(text || (await readOrEmpty(`${path}.pub`)));
  if (!(key instanceof Error)) {
    const publicKey = key.getPublicSSH();
    return key.isPrivateKey()
      ? { path, state: 'plain', privateKey: key, publicKey }
      : { path, state: 'public', publicKey };
  }
  if (!/no passphrase given/.test(key.message)) return { path, state: 'foreign' };
  const beside = ssh2.utils.parseKey(await readOrEmpty(`${path}.pub`));
  const publicKey = beside instanceof Error ? embeddedPublicKey(text) : beside.getPublicSSH();
  return { path, state: publicKey && keyType(publicKey).startsWith('sk-') ? 'foreign' : 'encrypted', publicKey };
}

/** OpenSSH's format has the public key in the clear, after the cipher, the KDF, its options and a count of keys. */
function embeddedPublicKey(text: string): Buffer | undefined {
  const magic = 'openssh-key-v1\0';
  const bytes = Buffer.from(text.replace(/^-----.*$/gm, ''), 'base64');
  if (bytes.toString('latin1', 0, magic.length) !== magic) return undefined;
  let offset = magic.length;
  for (let field = 0; field < 3; field++) offset += 4 + bytes.readUInt32BE(offset);
  return bytes.subarray(offset + 8, offset + 8 + bytes.readUInt32BE(offset + 4));
}
