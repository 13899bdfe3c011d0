import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { basename } from 'node:path';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import { UnreachableError } from '../contract.ts';
import { type Destination, SshConfig } from './config.ts';
import { exists } from './known-hosts.ts';
import { matchesPattern } from './patterns.ts';

const MAX_PARALLEL_LOOKUPS = 8;
const ANY_HOST = 'any-host.invalid';

/** Characters that ssh itself refuses in a name, because a ProxyCommand would hand them to a shell. */
const UNSAFE_NAME = /^-|[\s\x00-\x1f'`"$\\;&<>|(){}]/;
const UNSAFE_USER = /^-|[\x00-\x1f'`";&<>|(){}]|\s-|\\$/;

const DEFAULTS = `port 22
stricthostkeychecking ask
pubkeyauthentication yes
passwordauthentication yes
kbdinteractiveauthentication yes
userknownhostsfile ~/.ssh/known_hosts ~/.ssh/known_hosts2
globalknownhostsfile /etc/ssh/ssh_known_hosts /etc/ssh/ssh_known_hosts2`;
const DEFAULT_KEYS = ['id_rsa', 'id_ecdsa', 'id_ed25519'].map((name) => `identityfile ~/.ssh/${name}`);
const OPTION_OF_FLAG: Record<string, string> = { p: 'port ', l: 'user ', i: 'identityfile ', J: 'proxyjump ', o: '' };

interface Listing {
  readonly text: string;
  readonly files: readonly string[];
}

/** What `ssh -G` says of every host that the configuration does not single out. */
interface CommonListing {
  readonly text: string;
  readonly singledOut: readonly string[];
}

/** Asks `ssh -G` for a destination's options: once for all hosts that the configuration treats alike. */
export class ConfigResolver {
  private readonly common = new Map<string, Promise<CommonListing | undefined>>();
  private readonly limit = pLimit(MAX_PARALLEL_LOOKUPS);

  async resolve(destination: Destination): Promise<SshConfig> {
    const { address } = destination;
    if (!address || UNSAFE_NAME.test(address)) throw new UnreachableError(`"${address}" is not a valid host name.`);
    const common = /^[\w.:-]+$/.test(address) ? await this.commonListing(destination) : undefined;
    const name = address.toLowerCase();
    const isCommon = common && !common.singledOut.some((pattern) => matchesPattern(name, pattern));
    const text = isCommon ? common.text.replaceAll(ANY_HOST, name) : (await this.list(destination)).text;
    const config = new SshConfig(destination, text);
    if (UNSAFE_USER.test(config.user)) throw new UnreachableError(`"${config.user}" is not a valid user name.`);
    return config;
  }

  private commonListing(destination: Destination): Promise<CommonListing | undefined> {
    const key = JSON.stringify([destination.program, destination.options]);
    const listing =
      this.common.get(key) ??
      this.list({ ...destination, address: ANY_HOST }).then(generalize, (error) => {
        // The lookup for the host itself reports it, in words that name the host.
        if (error instanceof UnreachableError) return undefined;
        throw error;
      });
    this.common.set(key, listing);
    return listing;
  }

  private async list(destination: Destination): Promise<Listing> {
    const { options, address } = destination;
    // A wrapper around ssh need not know -G.
    const program = basename(destination.program) === 'ssh' ? destination.program : 'ssh';
    try {
      const words = ['-G', ...options, '-v', '--', address];
      const { stdout, stderr } = await this.limit(() => promisify(execFile)(program, words));
      const files = [...stderr.matchAll(/Reading configuration data (.*?)\r?$/gm)].map(([, file = '']) => file);
      return { text: stdout, files };
    } catch (error) {
      const { code, stderr, message } = error as NodeJS.ErrnoException & { stderr?: string };
      if (code === 'ENOENT' && program === 'ssh') return { text: await listWithoutSsh(destination), files: [] };
      const said = stderr?.replace(/^(debug\d:|OpenSSH_|Pseudo-terminal).*\s*/gm, '').replace(/^usage:.*/ms, '');
      throw new UnreachableError(`Cannot read the SSH options for ${address}: ${said?.trim() || message}`, {
        hint: 'Check ansible_ssh_common_args, ssh_args and ~/.ssh/config.',
      });
    }
  }
}

/** Undefined unless the listing is sure to be the same for other hosts, but for their name. */
async function generalize({ text, files }: Listing): Promise<CommonListing | undefined> {
  const source = (await Promise.all(files.map((file) => readFile(file, 'utf8')))).join('\n');
  const dependsOnHost =
    /^\s*Match\b(?![ \t=]+(final[ \t]+)?all\s*$)|KnownHostsFile.*%C/im.test(source) ||
    /^canonicalizehostname (?!false|no)/m.test(text) ||
    !text.includes(`hostname ${ANY_HOST}\n`);
  const patterns = [...source.matchAll(/^\s*Host[ \t=]+(.*)$/gim)].flatMap(([, list = '']) => list.split(/[\s"']+/));
  const singledOut = patterns
    .map((pattern) => pattern.replace(/^!/, '').toLowerCase())
    .filter((pattern) => pattern !== '*');
  return dependsOnHost || singledOut.some((pattern) => matchesPattern(ANY_HOST, pattern))
    ? undefined
    : { text, singledOut };
}

/** On a controller without OpenSSH: its defaults, under the options that are given as arguments. */
async function listWithoutSsh({ options, address }: Destination): Promise<string> {
  const refuse = (what: string): never => {
    throw new UnreachableError(`Reading ${what} needs the ssh program.`, { hint: 'Install the OpenSSH client.' });
  };
  if (await exists(`${userInfo().homedir}/.ssh/config`)) refuse('~/.ssh/config');
  const words = options.filter((word) => word !== '-C');
  const lines: string[] = [];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const name = OPTION_OF_FLAG[/^-(.)/.exec(word)?.[1] ?? ''] ?? refuse(`the SSH argument ${word}`);
    const line = name + (word.slice(2) || words.shift());
    lines.push(line.replace(/^(\w+)[\s=]+(?:"([^"]*)"$)?/, (_, key, value = '') => `${key.toLowerCase()} ${value}`));
  }
  const keys = lines.some((line) => line.startsWith('identityfile ')) ? [] : DEFAULT_KEYS;
  return [...lines, ...keys, `hostname ${address}`, DEFAULTS, ''].join('\n');
}
