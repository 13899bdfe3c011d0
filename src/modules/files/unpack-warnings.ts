// Where `unarchive` leaves a host otherwise than Ansible's would.
import type { Observer } from '../../host/contract.ts';
import { filesLibrary } from '../../host/files/perform.ts';
import { resolveMode, SETGID } from '../../host/mode.ts';
import { sh } from '../../transport/script.ts';
import { hasAttributes, type Unpacking } from './archive-contents.ts';
import type { Placement } from './unpack.ts';
import type { Survey } from './unpack-plan.ts';

const OWNER_ENTERS = 0o100;
/** Of `getent`. */
const STATUS_NOT_FOUND = 2;

/** A directory that is there already, and that tar would have given the archive's mode or owners. */
async function findSpared(
  host: Observer,
  { keep }: Unpacking,
  { members, uid }: Survey,
  placements: readonly Placement[],
  isChanged: boolean,
): Promise<Placement | undefined> {
  const compared = uid === 0 ? 0o7777 : 0o777;
  const isSpared = async ({ entry, state: { facts, absolutePath }, settings }: Placement): Promise<boolean> => {
    if (facts?.kind !== 'directory' || !members.has(entry.name)) return false;
    if (settings.mode === undefined && (facts.mode ^ entry.facts.mode) & compared) return true;
    // tar does not compare the rest, and so sets it only when it unpacks for another reason.
    if (!isChanged) return false;
    if (settings.owner === undefined && facts.uid !== entry.facts.uid) return true;
    if (settings.group === undefined && facts.gid !== entry.facts.gid) return true;
    // To keep newer files, it makes an empty directory anew.
    return keep === 'newer' && (await host.query(filesLibrary.call('dc_has_acl', absolutePath))).status === 0;
  };
  return placements[(await Promise.all(placements.map(isSpared))).indexOf(true)];
}

/** A directory that the mode leaves its owner unable to enter. */
function findClosed(
  { attributes: { mode }, dest }: Unpacking,
  { members, names }: Survey,
  placements: readonly Placement[],
): string | undefined {
  const reachesDest = mode !== undefined && (members.has('.') || names.includes(''));
  if (reachesDest && !(resolveMode(mode, dest.facts?.mode ?? 0, true, dest.umask) & OWNER_ENTERS)) return dest.path;
  const isClosed = ({ entry, settings }: Placement): boolean =>
    entry.facts.kind === 'directory' && !((settings.mode ?? OWNER_ENTERS) & OWNER_ENTERS);
  return placements.find(isClosed)?.state.path;
}

/** Ansible expects something of a member that unpacking never gives it. */
async function whyNeverSettled(
  host: Observer,
  { attributes: { mode, owner, group }, dest, selection }: Unpacking,
  { hasSpecialBits, isZip, uid, destHasAcl, entries }: Survey,
  placements: readonly Placement[],
): Promise<string | undefined> {
  if ((dest.facts?.mode ?? 0) & SETGID) return `${dest.path} is setgid`;
  if (!isZip) {
    if (placements.length < entries.length) return 'of the files that are kept';
    const setsModes = uid === 0 && !selection.options.includes('--no-same-owner');
    return destHasAcl && !setsModes && mode === undefined ? `${dest.path} has an ACL` : undefined;
  }
  if (mode === undefined && hasSpecialBits) return 'unzip drops the setuid, setgid or sticky bit of a member';
  if (mode !== undefined && placements.some(({ entry }) => entry.facts.kind === 'link'))
    return "a link cannot take 'mode'";
  const drifts = ({ entry, settings: { mode: given = 0 } }: Placement): boolean =>
    typeof mode === 'string' && resolveMode(mode, given, entry.facts.kind === 'directory', dest.umask) !== given;
  if (placements.some(drifts)) return "'mode' gives another result when it is applied again";
  const isNameless = async (database: string, id = ''): Promise<boolean> =>
    /^\d+$/.test(id) && (await host.query(sh`getent ${database} ${id}`)).status === STATUS_NOT_FOUND;
  const nameless = await Promise.all([isNameless('passwd', owner), isNameless('group', group)]);
  return nameless.includes(true) ? 'the owner or group has no name' : undefined;
}

/** Ansible goes by what `tar --diff` prints, and does not know its words for a link that is missing. */
export function overlookedLinks({ isZip }: Survey, missing: readonly Placement[]): string[] {
  const [first] = missing;
  if (isZip || !first || missing.some(({ entry, state }) => entry.facts.kind !== 'link' || state.facts)) return [];
  return [`Only links such as ${first.state.path} are missing. They are unpacked, which Ansible may overlook.`];
}

export async function departuresFromAnsible(
  host: Observer,
  unpacking: Unpacking,
  survey: Survey,
  placements: readonly Placement[],
  isChanged: boolean,
): Promise<string[]> {
  const { attributes, selection, dest } = unpacking;
  const spared = survey.isZip ? undefined : await findSpared(host, unpacking, survey, placements, isChanged);
  const warnings = spared
    ? [`${spared.state.path} keeps its mode and owners. Ansible would give it those in the archive.`]
    : [];
  if (!isChanged) return warnings;
  const link = attributes.flags !== undefined && placements.find(({ entry }) => entry.facts.kind === 'link');
  if (link) warnings.push(`'attributes' passes over links such as ${link.state.path}. Ansible would fail there.`);
  const closed = survey.uid === 0 ? undefined : findClosed(unpacking, survey, placements);
  if (closed)
    warnings.push(
      `'mode' shuts this user out of ${closed}. What it holds gets the mode first, where Ansible would fail.`,
    );
  const isFlattened = survey.isZip && selection.options.some((option) => /^-\w*j/.test(option));
  if (isFlattened && hasAttributes(unpacking) && survey.names.some((name) => name.includes('/')))
    warnings.push(
      `The files that -j puts in ${dest.path} get the attributes. Ansible would look for them under their paths in the archive.`,
    );
  const cause = isFlattened ? 'of -j' : await whyNeverSettled(host, unpacking, survey, placements);
  if (cause)
    warnings.push(
      `${unpacking.name} will not be unpacked again while it is in place. Ansible may do so on every run, because ${cause}.`,
    );
  return warnings;
}
