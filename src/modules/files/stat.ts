import type { Host } from '../../host/contract.ts';
import { expandingWord, HostError, textOutput } from '../../host/shell.ts';
import type { PlainObject } from '../../values/plain.ts';
import { defineModule } from '../contract.ts';
import { checksumAlgorithm, statResult } from './stat-result.ts';

const FLAG_NAMES: Readonly<Record<string, string>> = {
  A: 'noatime',
  a: 'append',
  c: 'compressed',
  C: 'nocow',
  d: 'nodump',
  D: 'dirsync',
  e: 'extents',
  E: 'encrypted',
  h: 'blocksize',
  i: 'immutable',
  I: 'indexed',
  j: 'journalled',
  N: 'inline',
  s: 'zero',
  S: 'synchronous',
  t: 'notail',
  T: 'blockroot',
  u: 'undelete',
  X: 'compressedraw',
  Z: 'compresseddirty',
};

/** Runs shell code with the path in `$_p`, if something is there, and gives what it printed. */
async function ask(host: Host, path: string, code: string): Promise<string> {
  const reply = await host.query(`_p=${expandingWord(path)}; [ -e "$_p" ] || [ -L "$_p" ] || exit 0; ${code}`);
  if (reply.status !== 0) throw new HostError(`examine ${path}`, textOutput(reply));
  return reply.stdout.toString();
}

async function accessOf(host: Host, path: string): Promise<PlainObject> {
  const letters = await ask(host, path, 'for _t in r w x; do [ ! -$_t "$_p" ] || printf $_t; done');
  return { readable: letters.includes('r'), writeable: letters.includes('w'), executable: letters.includes('x') };
}

async function mimeOf(host: Host, path: string): Promise<PlainObject> {
  const answer = await ask(host, path, 'file -b --mime-type --mime-encoding -- "$_p" 2>/dev/null || :');
  const [, mimetype = 'unknown', charset = 'unknown'] = /^(\S+); charset=(\S+)/.exec(answer) ?? [];
  return { mimetype, charset };
}

async function flagsOf(host: Host, path: string): Promise<PlainObject> {
  const answer = await ask(host, path, 'lsattr -vd -- "$_p" 2>/dev/null || :');
  const [, version = null, shown = ''] = /^\s*(\d+)\s+(\S+)/.exec(answer) ?? [];
  const flags = shown.replaceAll('-', '');
  return { version, attributes: [...flags].flatMap((letter) => FLAG_NAMES[letter] ?? []), attr_flags: flags };
}

async function checksumOf(host: Host, path: string, algorithm: string): Promise<string | undefined> {
  const answer = await ask(host, path, `[ ! -f "$_p" ] || [ ! -r "$_p" ] || exec ${algorithm}sum < "$_p"`);
  return answer.split(' ')[0] || undefined;
}

export default defineModule({
  name: 'ansible.builtin.stat',
  summary: 'Tells what is at a path.',
  parameters: {
    path: { type: 'path', required: true, aliases: ['dest', 'name'], description: 'The path.' },
    follow: { type: 'bool', default: false, description: 'Describe what a link leads to.' },
    get_checksum: { type: 'bool', default: true, description: "Return a file's checksum." },
    checksum_algorithm: checksumAlgorithm,
    get_mime: {
      type: 'bool',
      default: true,
      aliases: ['mime', 'mime_type', 'mime-type'],
      description: 'Return `mimetype` and `charset`; both are `unknown` on a host without `file`.',
    },
    get_attributes: {
      type: 'bool',
      default: true,
      aliases: ['attr', 'attributes'],
      description: 'Return the flags that `lsattr` shows.',
    },
    get_selinux_context: { type: 'bool', default: false, description: 'Return `selinux_context`.' },
  },
  returns: {
    stat: '`exists`, and if so `isdir`, `isreg`, `islnk`, `mode`, `size`, `checksum`, `pw_name` and the rest.',
  },
  plansTogether: true,
  async plan(args, { host }) {
    const { path, follow, get_checksum, checksum_algorithm: algorithm } = args;
    const sha1 = get_checksum && algorithm === 'sha1';
    const [named, followed, checksum, ...details] = await Promise.all([
      host.observe(path, { sha1: sha1 && !follow }),
      // A link that leads somewhere forbidden can still be described.
      host.observe(path, { sha1: sha1 && follow, follow: true }).catch((error: unknown) => {
        if (follow) throw error;
      }),
      get_checksum && !sha1 ? checksumOf(host, path, algorithm) : undefined,
      accessOf(host, path),
      args.get_mime ? mimeOf(host, path) : {},
      args.get_attributes ? flagsOf(host, path) : {},
    ]);
    const facts = follow ? followed?.facts : named.facts;
    if (!facts) return { result: { stat: { exists: false } } };
    const stat = {
      exists: true,
      ...statResult(named.path, facts),
      blocks: facts.blocks,
      block_size: facts.blockSize,
      device_type: facts.deviceType,
      lnk_source: facts.kind === 'link' ? (followed?.absolutePath ?? facts.target) : undefined,
      lnk_target: facts.target,
      checksum: facts.kind === 'file' && get_checksum ? (checksum ?? facts.sha1) : undefined,
      selinux_context: args.get_selinux_context ? (facts.context ?? null) : undefined,
    };
    return { result: { stat: Object.assign(stat, ...details) } };
  },
});
