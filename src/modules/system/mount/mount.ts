import { runCommand } from '../../changes/command.ts';
import type { Change } from '../../changes/executors.ts';
import { type Arguments, defineModule, type ModuleContext, ModuleFailure, type Parameters } from '../../contract.ts';
import { backupOf } from '../../files/file-parameters.ts';
import type { FstabEntry } from './fstab.ts';
import { planFstabEdit } from './fstab-edit.ts';
import { mounting, remounting, replacing, unmounting } from './mount-changes.ts';
import { inspectMountPoint, inspectSource, isBind, type MountPoint, specOf } from './mount-point.ts';

const parameters = {
  path: { type: 'path', required: true, aliases: ['name'], description: 'The mount point.' },
  state: {
    type: 'str',
    required: true,
    choices: ['absent', 'absent_from_fstab', 'mounted', 'present', 'unmounted', 'remounted', 'ephemeral'],
    description:
      '`mounted` and `absent` change both the mount and fstab; `present` and `absent_from_fstab` only fstab; ' +
      '`ephemeral`, `remounted` and `unmounted` only the mount.',
  },
  src: { type: 'path', description: 'The device, share or folder to mount.' },
  fstype: { type: 'str', description: 'The type of file system.' },
  opts: { type: 'str', description: 'Mount options; `defaults` if there are none.' },
  opts_no_log: { type: 'bool', default: false, description: 'Keep the options out of all output.' },
  dump: { type: 'str', default: '0', description: 'The fifth field of fstab.' },
  passno: { type: 'str', default: '0', description: 'The sixth field of fstab.' },
  boot: { type: 'bool', default: true, description: 'False adds `noauto` to the options.' },
  fstab: { type: 'str', default: '/etc/fstab', description: 'The file to edit.' },
  backup: { type: 'bool', default: false, description: 'Keep the old fstab in a file with the time in its name.' },
} as const satisfies Parameters;

type MountArguments = Arguments<typeof parameters>;

/** What is wanted, and what was found. */
interface Situation {
  readonly entry: FstabEntry;
  readonly point: MountPoint;
  /** Whether what is mounted is the wanted source. */
  readonly rightSource: boolean;
  readonly previous?: FstabEntry;
  readonly fstabChanges: readonly Change[];
}

function entryOf(args: MountArguments): FstabEntry {
  const { path, src = '', fstype = '', dump, passno, state } = args;
  const options = (args.opts || 'defaults').split(',');
  if (!args.boot) options.push('noauto');
  const entry = { src, path, fstype, opts: options.join(','), dump, passno };
  const needed = ['mounted', 'present', 'ephemeral'].includes(state) ? Object.entries(entry) : [['path', path]];
  const [empty] = needed.find(([, value]) => value === '') ?? [];
  if (empty) throw new ModuleFailure(`The parameter '${empty}' cannot be empty.`, {}, 'Look for an empty variable.');
  return entry;
}

function occupied({ point, entry }: Situation): ModuleFailure {
  const src = point.mount && specOf(point.mount, point.table).src;
  const hint = 'Unmount it first, with `state: unmounted`.';
  return new ModuleFailure(`${point.path} already has ${src} mounted on it, not ${entry.src}.`, {}, hint);
}

/** The kernel goes first, so that fstab never holds a line that it refused. */
function toMounted(situation: Situation, warn: ModuleContext['warn']): Change[] {
  const { entry, point, previous, rightSource, fstabChanges } = situation;
  if (!point.mount) return [mounting(point, entry), ...fstabChanges];
  const current = specOf(point.mount, point.table);
  if (rightSource) return [...(previous?.opts === entry.opts ? [] : [remounting(point, entry)]), ...fstabChanges];
  if (!previous) throw occupied(situation);
  if (isBind(entry) || previous.src !== entry.src || previous.fstype !== entry.fstype) {
    warn(`${current.src} is unmounted from ${point.path} to make way. Ansible would leave it there.`);
    return [replacing(point, entry), ...fstabChanges];
  }
  // A device or share has many names, so this is too uncertain to unmount it for.
  warn(`${point.path} has ${current.src} mounted on it, which does not seem to be ${entry.src}.`);
  return [...(previous.opts === entry.opts ? [] : [remounting(point, entry)]), ...fstabChanges];
}

/** The line goes only once the mount has, so that a busy mount is tried again on the next run. */
function toAbsent({ point, previous, fstabChanges }: Situation): Change[] {
  if (!previous) return [];
  const { path } = point;
  const hasFolder = path.startsWith('/') && point.missing.length === 0 && previous.fstype !== 'swap';
  const summary = `remove the mount point ${path}`;
  const removal = runCommand(summary, ['rmdir', '--', path], { kind: 'system', failure: `Unable to ${summary}` });
  return [...(point.mount ? [unmounting(point)] : []), ...fstabChanges, ...(hasFolder ? [removal] : [])];
}

function toEphemeral(situation: Situation): Change {
  const { entry, point, rightSource } = situation;
  if (!point.mount) return mounting(point, entry);
  if (!rightSource) throw occupied(situation);
  return remounting(point, entry);
}

function toRemounted({ point, previous }: Situation, opts: string | undefined): Change {
  if (!point.mount) {
    throw new ModuleFailure(`Error remounting ${point.path}: it is not mounted.`, {}, 'Use `state: mounted`.');
  }
  const current = specOf(point.mount, point.table);
  const base = previous ?? current;
  return remounting(point, { ...base, opts: opts ? `${base.opts},${opts}` : base.opts });
}

function changesFor(args: MountArguments, situation: Situation, warn: ModuleContext['warn']): readonly Change[] {
  switch (args.state) {
    case 'mounted':
      return toMounted(situation, warn);
    case 'absent':
      return toAbsent(situation);
    case 'ephemeral':
      return [toEphemeral(situation)];
    case 'remounted':
      return [toRemounted(situation, args.opts)];
    case 'unmounted':
      return situation.point.mount ? [unmounting(situation.point)] : [];
    default:
      return situation.fstabChanges;
  }
}

/** Ansible seeks bind mounts, and ephemeral ones, in a table that has spaces escaped and no final slashes. */
function isOverlooked({ mount }: MountPoint, { path, src }: FstabEntry, isEphemeral: boolean): boolean {
  const isSought = mount !== undefined && (isEphemeral || mount.root !== '/');
  return isSought && /\s|\/$/.test(src + path);
}

export default defineModule({
  name: 'ansible.posix.mount',
  summary: 'Mounts and unmounts file systems, and keeps their lines in fstab.',
  notes: [
    'fstab is written only after the kernel has agreed, and its other lines stay byte for byte.',
    'A mount point that fstab knows is mounted afresh when its source changes. One that it does not know is refused.',
  ],
  parameters,
  requiredIf: [
    ['state', 'mounted', ['src', 'fstype']],
    ['state', 'present', ['src', 'fstype']],
    ['state', 'ephemeral', ['src', 'fstype']],
  ],
  returns: { backup_file: 'With `backup`, where the old fstab is.' },
  plansTogether: true,
  returnsNoDiff: true,
  async plan(args, context) {
    const { host, warn } = context;
    const { path, src, state, fstab, backup, opts_no_log: quiet } = args;
    const entry = entryOf(args);
    if (quiet && args.opts) context.templates.markSecret(args.opts);
    if (args.boot && args.opts?.split(',').includes('noauto')) warn("'boot' has no effect, since 'opts' has 'noauto'.");
    const listed = state === 'mounted' || state === 'present';
    const [point, showsSource, edit] = await Promise.all([
      inspectMountPoint(host, path),
      state === 'mounted' || state === 'ephemeral' ? inspectSource(host, path, entry) : undefined,
      state === 'ephemeral'
        ? undefined
        : planFstabEdit(host, { file: fstab, path, src, entry: listed ? entry : undefined, backup, quiet }, warn),
    ]);
    if (!['present', 'absent_from_fstab'].includes(state) && isOverlooked(point, entry, state === 'ephemeral'))
      warn(`The mount on ${point.path} counts, though Ansible overlooks it for the way that a path is spelt.`);
    const rightSource = point.mount !== undefined && showsSource?.(point.mount) === true;
    const situation = {
      entry,
      point,
      rightSource,
      previous: edit?.previous,
      fstabChanges: edit?.change ? [edit.change] : [],
    };
    return {
      changes: changesFor(args, situation, warn),
      result: (outcomes) => ({
        name: path,
        src,
        fstype: args.fstype,
        opts: quiet && args.opts ? 'VALUE_SPECIFIED_IN_NO_LOG_PARAMETER' : entry.opts,
        boot: args.boot ? 'yes' : 'no',
        dump: entry.dump,
        passno: entry.passno,
        fstab,
        backup_file: backupOf(edit?.change, outcomes) ?? '',
      }),
    };
  },
});
