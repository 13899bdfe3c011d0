import { posix } from 'node:path';
import { evaluateSuspending } from '../../controller/suspension.ts';
import type { Observer, PathState } from '../../host/contract.ts';
import { type AttributesChange, planAttributes } from '../../host/files/attributes.ts';
import { planWrite, type WriteChange, type WriteOptions } from '../../host/files/write.ts';
import { type Codec, UTF8 } from '../../values/codecs.ts';
import { ModuleFailure } from '../contract.ts';

/** /dev/null, which a file that is masked leads to. It reads as empty, and cannot be replaced. */
const NULL_DEVICE = 0x103;

/**
 * Turns a file's text (`undefined` if it is absent) into the new `text` (`undefined` to leave it alone), with whatever
 * else the caller wants to know.
 */
export type Edit<R> = (text: string | undefined) => R & Edited;

export interface Edited {
  readonly text: string | undefined;
  /** The file is left without the attributes too. */
  readonly givesUp?: boolean;
}

export interface EditOptions extends WriteOptions {
  /** Replace a link at the path, rather than edit the file that it leads to. */
  readonly replaceLink?: boolean;
  readonly codec?: Codec;
}

export interface PlannedEdit<R> {
  readonly state: PathState;
  /** The path as it was written, once the host has expanded it. */
  readonly named: PathState;
  readonly folder: PathState;
  readonly before: string | undefined;
  readonly edited: R & Edited;
  readonly textChanged: boolean;
  /** None, or one that writes the file (making its folder if need be) or sets its attributes. */
  readonly changes: readonly (WriteChange | AttributesChange)[];
}

/** Plans an edit with one observation. Bytes that are not UTF-8 survive it. If the file changes meanwhile, the write is stale. */
export async function planTextEdit<R>(
  host: Observer,
  path: string,
  edit: Edit<R>,
  { codec = UTF8, replaceLink, ...options }: EditOptions = {},
): Promise<PlannedEdit<R>> {
  const flags = options.attributes?.flags !== undefined;
  const [source, named, folder] = await Promise.all([
    host.observe(path, { follow: true, content: true, flags }),
    host.observe(path),
    host.observe(posix.dirname(path), { below: '.' }),
  ]);
  const { facts } = source;
  const isNull = facts?.kind === 'character' && facts.deviceType === NULL_DEVICE;
  if (facts && !facts.content && !isNull) {
    throw new ModuleFailure(`Path ${source.path} is a ${facts.kind === 'directory' ? 'directory' : 'special file'} !`, {
      rc: 256,
    });
  }
  const before = isNull ? '' : facts?.content && codec.decode(facts.content);
  const edited = await evaluateSuspending(() => edit(before), { signal: host.signal });
  if (edited.text === undefined || edited.text === before) {
    const change = edited.givesUp ? undefined : await planAttributes(host, source, options.attributes ?? {});
    return { state: source, named, folder, before, edited, textChanged: false, changes: change ? [change] : [] };
  }
  const link = replaceLink && named.facts?.kind === 'link' ? named.facts : undefined;
  const state = link ? { ...named, facts: { ...link, content: facts?.content } } : source;
  const write = await planWrite(host, state, codec.encode(edited.text), {
    ...options,
    model: facts,
    backupBeside: named,
    onlyIfUnchanged: true,
    newFolder: folder.facts ? undefined : folder,
  });
  return { state, named, folder, before, edited, textChanged: true, changes: write ? [write] : [] };
}
