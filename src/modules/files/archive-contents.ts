import type { Observer, PathState } from '../../host/contract.ts';
import type { Attributes } from '../../host/files/attributes.ts';
import { filesLibrary } from '../../host/files/perform.ts';
import { newBoundary, Sections } from '../../host/sections.ts';
import { HostError } from '../../host/shell.ts';
import { type TreeEntry, treeListing } from '../../host/tree.ts';
import { inOrder, type Script, sh } from '../../transport/script.ts';
import { encodeText } from '../../values/bytes.ts';
import {
  type Archive,
  archiveInput,
  archiveLibrary,
  enteringSteps,
  handlerOf,
  type Selection,
  tarWords,
  unpackingStep,
} from './archive.ts';
import { parseName } from './tar-output.ts';

export interface Unpacking {
  readonly archive: Archive;
  /** For messages. */
  readonly name: string;
  readonly dest: PathState;
  readonly selection: Selection;
  readonly attributes: Attributes;
  /** Which of the files that are there already stay as they are. */
  readonly keep: 'none' | 'newer' | 'all';
  readonly listsFiles: boolean;
}

export function hasAttributes({ attributes }: Unpacking): boolean {
  return Object.values(attributes).some((each) => each !== undefined);
}

/** Who unpacks, and where. */
export interface Circumstances {
  readonly uid: number;
  readonly destHasAcl: boolean;
  /** By the clock of the host's files. A member that is no older has not been given the archive's time. */
  readonly began: number;
}

export function circumstancesStep({ dest }: Unpacking, end: string): Script {
  return sh`id -u; stat -c %Y ../magic; ! ${filesLibrary.call('dc_has_acl', `${dest.absolutePath}/`)} || echo acl; printf %s ${end}`;
}

export function parseCircumstances(printed: string): Circumstances {
  const [uid, began, acl] = printed.split('\n');
  return { uid: Number(uid), began: Number(began), destHasAcl: acl === 'acl' };
}

export interface Contents extends Circumstances {
  readonly handler: string;
  /** As the archive has them. A member that is stripped of its whole name has an empty one, and stands for `dest`. */
  readonly names: readonly string[];
  /** A zip file has a member with setuid, setgid or the sticky bit. */
  readonly hasSpecialBits?: boolean;
  readonly entries: readonly TreeEntry[];
  /** By name, what is in the places of the entries, if each is known to have its content. Neither side has checksums. */
  readonly inPlace?: ReadonlyMap<string, PathState>;
}

/** A directory that a link leads to counts as the member's. */
export function observePlace(
  host: Observer,
  { dest, attributes }: Unpacking,
  name: string,
  { isDirectory, sha1 }: { readonly isDirectory: boolean; readonly sha1: boolean },
): Promise<PathState> {
  const flags = attributes.flags !== undefined;
  return host.observe(dest.absolutePath, { literal: true, below: name, sha1, flags, follow: isDirectory });
}

/** Learns what the archive holds by unpacking it in a scratch directory, which works with any tar and any options. */
export async function readContents(host: Observer, unpacking: Unpacking): Promise<Contents> {
  const { archive, name, selection, listsFiles } = unpacking;
  const end = newBoundary();
  const listing = treeListing('.', { sha1: true, links: true });
  const script = inOrder([
    ...enteringSteps(archive),
    archiveLibrary.call('dc_stand_in_for', unpacking.dest.absolutePath),
    unpackingStep(archive, selection),
    circumstancesStep(unpacking, end),
    // This reads the whole archive again.
    (listsFiles || hasAttributes(unpacking)) &&
      selection.options.some((option) => option.startsWith('--strip')) &&
      archiveLibrary.call('dc_name_stripped', tarWords(archive, selection)),
    archiveLibrary.call('dc_describe_archive', end),
    sh`${listing.script}; printf %s ${end}`,
    sh`${archiveLibrary.call('dc_find_special_bits')}; printf %s ${end}`,
  ]);
  const options = { stdin: archiveInput(archive), environment: { LC_ALL: 'C' } };
  const output = await host.with({ onOutput: undefined }).probe(script, options);
  if (output.status !== 0) throw new HostError(`unpack ${name}`, { ...output, stdout: '' });
  const sections = new Sections(encodeText(output.stdout), end);
  const circumstances = parseCircumstances(sections.text());
  const handler = handlerOf(sections.text());
  const printed = sections.text().split('\n').filter(Boolean).map(parseName);
  // unzip may print a name that is not ASCII otherwise than it writes it.
  const listed = handler === 'ZipArchive' && printed.some((each) => /\?|#U|\^/.test(each)) ? [] : printed;
  const { entries } = listing.parse(sections.bytes());
  const names =
    listed.length > 0 ? listed : entries.map((each) => each.name + (each.facts.kind === 'directory' ? '/' : ''));
  return { ...circumstances, handler, names, entries, hasSpecialBits: sections.text() !== '' };
}
