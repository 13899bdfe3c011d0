import { randomUUID } from 'node:crypto';
import { createWriteStream, statSync } from 'node:fs';
import { mkdir, realpath, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join, posix, relative, resolve } from 'node:path';
import { finished } from 'node:stream/promises';
import { messageOf, UserError } from '../../errors.ts';
import type { Host } from '../../host/contract.ts';
import { defineModule, type ModuleContext, ModuleFailure } from '../contract.ts';
import { digestOfFile } from './local-source.ts';

function destinationOf(src: string, dest: string, flat: boolean, context: ModuleContext): string {
  const place = resolve(context.playbookFolder, dest.replace(/^~(?=\/|$)/, homedir));
  if (flat && dest.endsWith('/')) return join(place, posix.basename(src));
  if (flat && statSync(place, { throwIfNoEntry: false })?.isDirectory()) {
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

/** The file appears whole or not at all, and one that was there keeps its mode. Returns the SHA-1 of what came. */
async function download(host: Host, src: string, dest: string, expected: string | undefined): Promise<string> {
  await mkdir(dirname(dest), { recursive: true });
  const path = await realpath(dest).catch(() => dest);
  const temporary = join(dirname(path), `.${basename(path)}.${randomUUID().slice(0, 8)}`);
  const sink = createWriteStream(temporary, { mode: statSync(path, { throwIfNoEntry: false })?.mode, flags: 'wx' });
  try {
    await Promise.all([finished(sink), host.download(src, sink).then(() => sink.end())]);
    const checksum = await digestOfFile(temporary, 'sha1');
    if (expected && checksum !== expected) {
      throw new ModuleFailure('checksum mismatch', { file: src, dest, checksum, remote_checksum: expected });
    }
    await rename(temporary, path);
    return checksum;
  } finally {
    sink.destroy();
    await rm(temporary, { force: true });
  }
}

export default defineModule({
  name: 'ansible.builtin.fetch',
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
  async plan(args, context) {
    const { host, checkMode } = context;
    if (checkMode) return { result: { skipped: true, msg: 'check mode not (yet) supported for this module' } };
    const [{ path: src }, { facts }] = await Promise.all([
      host.observe(args.src),
      host.observe(args.src, { follow: true, sha1: true }),
    ]);
    const remote = facts?.sha1;
    if (!remote) {
      const reason = facts ? 'is not a regular file that can be read' : 'does not exist';
      if (args.fail_on_missing) throw new ModuleFailure(`the remote file ${src} ${reason}`, { file: src });
      return { result: { file: src, msg: `the remote file ${reason}, not transferring, ignored` } };
    }
    const dest = destinationOf(src, args.dest, args.flat, context);
    let checksum = await digestOfFile(dest, 'sha1').catch(() => undefined);
    const sums = async () => ({ dest, file: src, checksum, md5sum: await digestOfFile(dest, 'md5') });
    if (checksum === remote) return { result: await sums() };
    const apply = async (): Promise<void> => {
      checksum = await download(host, src, dest, args.validate_checksum ? remote : undefined).catch(
        (error: unknown) => {
          throw error instanceof UserError ? error : new UserError(`Could not write ${dest}: ${messageOf(error)}`);
        },
      );
    };
    return {
      changes: [{ kind: 'command', summary: `fetch ${src} to ${dest} on the controller`, apply }],
      result: async () => ({ ...(await sums()), remote_md5sum: null, remote_checksum: remote }),
    };
  },
});
