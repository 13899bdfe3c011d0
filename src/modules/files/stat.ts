import { contextParts } from '../../host/files/attributes.ts';
import { expanded } from '../../host/shell.ts';
import type { PlainObject } from '../../values/plain.ts';
import { defineModule, ModuleFailure } from '../contract.ts';
import { checksumOnHost, inspectLibrary } from './inspect.ts';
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

function accessOf(description: string): PlainObject {
  const [letters = ''] = description.split('\n');
  return { readable: letters.includes('r'), writeable: letters.includes('w'), executable: letters.includes('x') };
}

function mimeOf(description: string): PlainObject {
  const [, mimetype = 'unknown', charset = 'unknown'] = /^.*\nmime (\S+); charset=(\S+)/.exec(description) ?? [];
  return { mimetype, charset };
}

function flagsOf(description: string): PlainObject {
  const [, version = null, shown = ''] = /\nflags +(\d+) +(\S+)/.exec(description) ?? [];
  const flags = shown.replaceAll('-', '');
  return { version, attributes: [...flags].flatMap((letter) => FLAG_NAMES[letter] ?? []), attr_flags: flags };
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
    const wanted = [args.get_mime && 'mime', args.get_attributes && 'flags'].filter(Boolean).join();
    const [named, followed, checksum, described] = await Promise.all([
      host.observe(path, { sha1: sha1 && !follow }),
      // A link that leads somewhere forbidden can still be described.
      host.observe(path, { sha1: sha1 && follow, follow: true }).catch((error: unknown) => {
        if (follow) throw error;
      }),
      get_checksum && !sha1 ? checksumOnHost(host, expanded(path), algorithm) : undefined,
      host.query(inspectLibrary.call('dc_describe', expanded(path), wanted)),
    ]);
    const description = described.stdout.toString();
    const facts = follow ? followed?.facts : named.facts;
    if (!facts && description === 'below-file')
      throw new ModuleFailure('Not a directory', {}, `A part of ${named.path} is a file.`);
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
      selinux_context: args.get_selinux_context
        ? facts.context
          ? contextParts(facts.context)
          : [null, null, null]
        : undefined,
    };
    const details = [
      accessOf(description),
      args.get_mime && mimeOf(description),
      args.get_attributes && flagsOf(description),
    ];
    return { result: { stat: Object.assign(stat, ...details) } };
  },
});
