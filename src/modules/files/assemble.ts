import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { bytesOf, checksumOf } from '../../host/changes/content.ts';
import { planWrite } from '../../host/changes/write.ts';
import type { Host } from '../../host/contract.ts';
import { newBoundary, Sections } from '../../host/sections.ts';
import { expandingWord, HostError, textOutput } from '../../host/shell.ts';
import { compileRegex } from '../../values/regex.ts';
import { decodeEscapes } from '../../vars/key-value.ts';
import { defineModule, type ModuleContext, ModuleFailure } from '../contract.ts';
import { describePath, pathReturns, writeOptionsOf, writeParameters } from './file-parameters.ts';
import { openSource, statSource } from './local-source.ts';

type Wanted = (name: string) => boolean;

const LINE_FEED = 0x0a;

async function hostFragments(host: Host, folder: string, wanted: Wanted): Promise<Buffer[]> {
  const boundary = newBoundary();
  const reply = await host.query(`_p=${expandingWord(folder)}
[ -d "$_p" ] && [ -r "$_p" ] && [ -x "$_p" ] || { echo 'it is not a directory that can be read' >&2; exit 1; }
for _file in "$_p"/* "$_p"/.*; do [ -f "$_file" ] || continue
  printf '%s${boundary}' "\${_file##*/}"; cat -- "$_file"; printf '${boundary}%s${boundary}' $?
done`);
  if (reply.status !== 0) throw new HostError(`read the fragments in ${folder}`, textOutput(reply));
  const fragments: { name: string; content: Buffer }[] = [];
  for (const sections = new Sections(reply.stdout, boundary); !sections.exhausted; ) {
    const [name, content, status] = [sections.text(), sections.bytes(), sections.text()];
    if (!wanted(name)) continue;
    if (status !== '0') throw new ModuleFailure(`Could not read the fragment ${folder}/${name}.`);
    fragments.push({ name, content });
  }
  return fragments.sort((a, b) => (a.name < b.name ? -1 : 1)).map(({ content }) => content);
}

async function localFragments(
  context: ModuleContext,
  src: string,
  wanted: Wanted,
  decrypt: boolean,
): Promise<Buffer[]> {
  const folder = await context.templar.requireFile('files', src);
  if (!statSource(folder).isDirectory()) throw new ModuleFailure(`Source (${folder}) is not a directory`);
  const paths = readdirSync(folder)
    .filter(wanted)
    .sort()
    .map((name) => join(folder, name))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  return Promise.all(paths.map(async (path) => bytesOf(context.host, await openSource(path, decrypt, context))));
}

function joined(fragments: readonly Buffer[], delimiter: string): Buffer {
  const between = delimiter === '' || delimiter.endsWith('\n') ? delimiter : `${delimiter}\n`;
  return Buffer.concat(
    fragments.flatMap((fragment, index) => {
      if (index === fragments.length - 1) return [fragment];
      return [fragment, Buffer.from((fragment.at(-1) === LINE_FEED ? '' : '\n') + between)];
    }),
  );
}

export default defineModule({
  name: 'ansible.builtin.assemble',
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
    const wanted: Wanted = (name) =>
      !(args.ignore_hidden && name.startsWith('.')) && pattern.search(name) !== undefined;
    const [fragments, state] = await Promise.all([
      args.remote_src ? hostFragments(host, args.src, wanted) : localFragments(context, args.src, wanted, args.decrypt),
      host.observe(args.dest, { follow: true, sha1: true, flags: args.attributes !== undefined }),
    ]);
    const content = joined(fragments, decodeEscapes(args.delimiter));
    const write = await planWrite(host, state, content, writeOptionsOf(args));
    return {
      changes: write ? [write] : [],
      result: () => ({
        src: args.src,
        dest: state.path,
        checksum: checksumOf(content),
        msg: args.remote_src ? 'OK' : undefined,
        backup_file: write?.backupFile,
        ...describePath(write?.outcome ?? state.facts),
      }),
    };
  },
});
