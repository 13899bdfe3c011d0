import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { chmod, mkdir, realpath, rename, rm, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join, posix, relative, resolve } from 'node:path';
import { finished } from 'node:stream/promises';
import { checksumOfFile } from '../../checksum.ts';
import { messageOf, UserError } from '../../errors.ts';
import type { Host } from '../../host/contract.ts';
import { defineProcedure } from '../changes/opaque.ts';
import { defineModule, type ModuleContext, ModuleFailure } from '../contract.ts';

const statIfThere = (path: string) => stat(path).catch(() => undefined);

async function destinationOf(src: string, dest: string, flat: boolean, context: ModuleContext): Promise<string> {
  const place = resolve(context.playbookFolder, dest.replace(/^~(?=\/|$)/, homedir));
  if (flat && dest.endsWith('/')) return join(place, posix.basename(src));
  if (flat && (await statIfThere(place))?.isDirectory()) {
    throw new ModuleFailure(
      'dest is an existing directory, use a trailing slash if you want to fetch src into that directory',
    );
  }
  const path = flat ? place : join(place, context.hostName, src);
  if (/^\.\.(\/|$)/.test(relative(place, path))) {
    throw new ModuleFailure(`Detected directory traversal, expected to be contained in '${place}' but got '${path}'`);
  }
  return path;
}

interface Fetching {
  readonly src: string;
  readonly dest: string;
  readonly expected: string | undefined;
}

/** The file appears whole or not at all, and one that was there keeps its mode. Returns the SHA-1 of what came. */
async function download({ src, dest, expected }: Fetching, host: Host): Promise<string> {
  await mkdir(dirname(dest), { recursive: true });
  const path = await realpath(dest).catch(() => dest);
  const temporary = join(dirname(path), `.${basename(path)}.${randomUUID().slice(0, 8)}`);
  const mode = (await statIfThere(path))?.mode;
  const sink = createWriteStream(temporary, { mode, flags: 'wx' });
  try {
    await Promise.all([finished(sink), host.download(src, sink).then(() => sink.end())]);
    const checksum = await checksumOfFile(temporary);
    if (expected && checksum !== expected) {
      throw new ModuleFailure('checksum mismatch', { file: src, dest, checksum, remote_checksum: expected });
    }
    // The umask has had its say in the mode so far.
    if (mode !== undefined) await chmod(temporary, mode & 0o777);
    await rename(temporary, path);
    return checksum;
  } finally {
    sink.destroy();
    await rm(temporary, { force: true });
  }
}

const fetching = defineProcedure('fetch', (input: Fetching, host) =>
  download(input, host).catch((error: unknown) => {
    throw error instanceof UserError ? error : new UserError(`Could not write ${input.dest}: ${messageOf(error)}`);
  }),
);

export default defineModule({
  name: 'ansible.builtin.fetch',
  refusesAsync: true,
  summary: 'Copies a file from the host to the controller.',
  parameters: {
    src: { type: 'str', required: true, description: 'The file on the host.' },
    dest: { type: 'str', required: true, description: "A directory; the file goes below it, under the host's name." },
    flat: {
      type: 'bool',
      default: false,
      description: '`dest` is the file itself or, with a final `/`, its directory.',
    },
    fail_on_missing: { type: 'bool', default: true, description: 'Fail if the file cannot be read.' },
    validate_checksum: { type: 'bool', default: true, description: 'Check that the copy equals the file.' },
  },
  returns: { dest: 'The copy.', checksum: 'Its SHA-1.' },
  withoutDryRun: { msg: 'check mode not (yet) supported for this module' },
  async plan(args, context) {
    const { host } = context;
    const [{ path: src }, { facts }] = await Promise.all([
      host.observe(args.src),
      host.observe(args.src, { follow: true, sha1: true }),
    ]);
    const remote = facts?.sha1;
    const file = args.src.startsWith('~') ? src : args.src;
    if (remote && args.src.includes('$') && !src.includes('$'))
      context.warn(`Ansible's fetch would not expand the variables in ${args.src}.`);
    if (facts?.kind === 'directory') {
      const msg = 'remote file is a directory, fetch cannot work on directories';
      if (args.fail_on_missing) throw new ModuleFailure(msg);
      return { result: { msg: `${msg}, not transferring, ignored` } };
    }
    if (!remote) {
      const reason = facts ? 'is not readable' : 'does not exist';
      if (args.fail_on_missing) throw new ModuleFailure(`the remote file ${reason}: ${src}`, { file });
      return { result: { file, msg: `the remote file ${reason}, not transferring, ignored` } };
    }
    const dest = await destinationOf(src, args.dest, args.flat, context);
    const old = await statIfThere(dest);
    if (old?.isDirectory()) throw new ModuleFailure(`calculated dest '${dest}' is an existing directory`);
    const described = async (checksum: string | undefined) => ({
      dest,
      file,
      checksum,
      md5sum: await checksumOfFile(dest, 'md5'),
    });
    if ((await checksumOfFile(dest).catch(() => undefined)) === remote) return { result: await described(remote) };
    if (old && old.mode & 0o7000)
      context.warn(`${dest} loses its setuid, setgid or sticky bit, which Ansible would leave on what a host sent.`);
    const expected = args.validate_checksum ? remote : undefined;
    const change = fetching({ summary: `fetch ${src} to ${dest} on the controller` }, { src, dest, expected });
    return {
      changes: [change],
      result: async (outcomes) => ({
        ...(await described(outcomes.of(change))),
        remote_md5sum: null,
        remote_checksum: remote,
      }),
    };
  },
});
