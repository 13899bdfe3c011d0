import { readdir, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { evaluateSuspending } from '../../controller/suspension.ts';
import type { Observer, PathFacts } from '../../host/contract.ts';
import { bytesOf, checksumOf, MAX_DIFF_BYTES } from '../../host/files/content.ts';
import { planWriteOverLink } from '../../host/files/write.ts';
import { newBoundary, Sections } from '../../host/sections.ts';
import { expanded, HostError, textOutput } from '../../host/shell.ts';
import { compileRegex } from '../../regex/regex.ts';
import { decodeText } from '../../values/bytes.ts';
import type { PlainObject } from '../../values/plain.ts';
import { decodeEscapes } from '../../vars/key-value.ts';
import { defineModule, type ModuleContext, ModuleFailure } from '../contract.ts';
import { refuseUnwritable } from './deliver.ts';
import { warnOfLinkedAttributes } from './editing.ts';
import { fileDiff } from './file-diff.ts';
import { backupOf, describePath, pathReturns, writeOptionsOf, writeParameters } from './file-parameters.ts';
import { inspectLibrary, md5Of } from './inspect.ts';
import { openSource, readingSource, statSource } from './local-source.ts';
import { writtenDiff } from './registered-diff.ts';

/** Picks the fragments from a directory's names. */
type Wanted = (names: readonly string[]) => Promise<string[]>;

const LINE_FEED = 0x0a;

async function hostFragments(host: Observer, folder: string, wanted: Wanted): Promise<Buffer[]> {
  const boundary = newBoundary();
  const reply = await host.query(inspectLibrary.call('dc_fragments', expanded(folder), boundary));
  if (reply.status !== 0) throw new HostError(`read the fragments in ${folder}`, textOutput(reply));
  const files = new Map<string, Buffer | undefined>();
  for (const sections = new Sections(reply.stdout, boundary); !sections.exhausted; ) {
    const [name, content, status] = [sections.text(), sections.bytes(), sections.text()];
    files.set(name, status === '0' ? content : undefined);
  }
  return (await wanted([...files.keys()])).sort().map((name) => {
    const content = files.get(name);
    if (!content) throw new ModuleFailure(`Could not read the fragment ${folder}/${name}.`);
    return content;
  });
}

async function localFragments(
  context: ModuleContext,
  src: string,
  wanted: Wanted,
  decrypt: boolean,
): Promise<Buffer[]> {
  const folder = await context.templar.requireFile('files', src);
  if (!(await statSource(folder)).isDirectory()) throw new ModuleFailure(`Source (${folder}) is not a directory`);
  context.templates.noteFile?.(folder);
  const fragments: Buffer[] = [];
  for (const name of (await wanted(await readingSource(folder, readdir(folder)))).sort()) {
    const path = join(folder, name);
    const stats = await stat(path).catch(() => undefined);
    if (stats?.isFile()) fragments.push(await bytesOf(context.host, await openSource(path, decrypt, context)));
  }
  return fragments;
}

function joined(fragments: readonly Buffer[], delimiter: string, isRemote: boolean): Buffer {
  // For the controller's fragments, Ansible adds a line break even to a delimiter that ends in one.
  const between = delimiter === '' || (isRemote && delimiter.endsWith('\n')) ? delimiter : `${delimiter}\n`;
  return Buffer.concat(
    fragments.flatMap((fragment, index) => {
      if (index === fragments.length - 1) return [fragment];
      return [fragment, Buffer.from((fragment.at(-1) === LINE_FEED ? '' : '\n') + between)];
    }),
  );
}

function validationOf(written: PathFacts | undefined): PlainObject | undefined {
  const output = written?.validated;
  return output && { rc: output.status, stdout: output.stdout, stderr: output.stderr };
}

export default defineModule({
  name: 'ansible.builtin.assemble',
  refusesAsync: true,
  summary: 'Joins the files of a directory, in the order of their names, into one file.',
  parameters: {
    src: { type: 'path', required: true, description: 'The directory of fragments.' },
    dest: { type: 'path', required: true, description: 'The file to write.' },
    remote_src: { type: 'bool', default: true, description: '`src` is on the host.' },
    delimiter: { type: 'str', default: '', description: 'A line to put between the fragments.' },
    regexp: { type: 'str', default: '', description: 'Take only the files whose names match.' },
    ignore_hidden: { type: 'bool', default: false, description: 'Leave out the files whose names start with a dot.' },
    decrypt: { type: 'bool', default: true, description: 'Decrypt fragments that are vault files.' },
    ...writeParameters,
  },
  returns: { checksum: 'The SHA-1 of the result.', ...pathReturns },
  plansTogether: true,
  async plan(args, context) {
    const { host } = context;
    const pattern = compileRegex(args.regexp);
    const isWanted = (name: string): boolean =>
      !(args.ignore_hidden && name.startsWith('.')) && pattern.search(name) !== undefined;
    const wanted: Wanted = (names) => evaluateSuspending(() => names.filter(isWanted), { signal: host.signal });
    const fragments = args.remote_src
      ? hostFragments(host, args.src, wanted)
      : localFragments(context, args.src, wanted, args.decrypt);
    const joining = fragments.then((all) => joined(all, decodeEscapes(args.delimiter), args.remote_src));
    const [{ named, state, change: write }, folder] = await Promise.all([
      planWriteOverLink(host, args.dest, joining, writeOptionsOf(args), { keepsPermissions: args.remote_src }),
      args.remote_src ? host.observe(args.src) : undefined,
    ]);
    const content = await joining;
    const isWritten = write?.type === 'write';
    const staysLink = named.facts?.kind === 'link' && !isWritten;
    warnOfLinkedAttributes({ named, state, changes: write ? [write] : [] }, args, context);
    const parent = posix.dirname(state.absolutePath);
    if (isWritten && !args.remote_src && !state.facts && !(await host.observe(parent, { literal: true })).facts) {
      throw new ModuleFailure(`Destination directory ${parent} does not exist`);
    }
    if (isWritten && context.checkMode && !args.remote_src && !args.unsafe_writes) await refuseUnwritable(host, state);
    return {
      changes: write ? [write] : [],
      async registeredDiff(outcomes) {
        if (args.remote_src) return undefined;
        if (isWritten) return writtenDiff(write, outcomes, args.src)[0];
        if (!context.diffMode) return fileDiff(context, state.path, write ? [write] : [], 'file', state.facts);
        const text = content.length > MAX_DIFF_BYTES || content.includes(0) ? undefined : decodeText(content);
        return { before_header: state.path, before: text, after_header: args.src, after: text };
      },
      result: async (outcomes) => ({
        src: folder?.path ?? args.src,
        md5sum: await md5Of(host, content, outcomes),
        validation: args.remote_src ? validationOf(outcomes.of(write)) : undefined,
        dest: named.path,
        checksum: checksumOf(content),
        msg: args.remote_src ? 'OK' : undefined,
        backup_file: backupOf(write, outcomes),
        ...describePath(staysLink ? named.facts : (outcomes.of(write) ?? state.facts)),
      }),
    };
  },
});
