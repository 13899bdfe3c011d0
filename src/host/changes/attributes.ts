import { UserError } from '../../errors.ts';
import { commandLine, quote, sh } from '../../transport/quote.ts';
import { inGroupsOf } from '../batch.ts';
import type { Diff, Host, PathFacts, PathState } from '../contract.ts';
import { formatMode, type Mode, resolveMode } from '../mode.ts';
import { pathRecord, snapshotOf, type UndoRecord } from '../undo/record.ts';
import { type FileChange, pathChange, propertyDiff } from './apply.ts';
import { recordingScript } from './recording.ts';

const MAX_PATHS_PER_COMMAND = 500;
const CONTEXT_OPTIONS = ['-u', '-r', '-t', '-l'];

/** What is left out stays as it is. */
export interface Attributes {
  /** A name, or an id in digits. */
  readonly owner?: string;
  readonly group?: string;
  readonly mode?: Mode;
  /** SELinux user, role, type and level; `_default` takes the policy's. Ignored where SELinux is off. */
  readonly context?: readonly (string | undefined)[];
  /** As `chattr` takes them: `+i`, `-i`, `=i`. The path must have been observed with `flags`. */
  readonly flags?: string;
}

/** Attributes with the mode worked out. */
export interface Settings extends Attributes {
  readonly mode?: number;
}

/** The commands that give the attributes to paths, which are shell words. `chown` clears setuid, so it goes first. */
export function attributeSteps({ owner, group, mode, context, flags }: Settings, words: string): string[] {
  const steps: string[] = [];
  if (owner?.includes(':')) throw new UserError(`chown failed: failed to look up user ${owner}`);
  if (owner !== undefined || group !== undefined) {
    steps.push(`chown -h -- ${quote((owner ?? '') + (group === undefined ? '' : `:${group}`))} ${words}`);
  }
  // With fewer than five digits, coreutils leaves a directory's setgid bit alone.
  if (mode !== undefined) steps.push(`chmod ${mode.toString(8).padStart(5, '0')} ${words}`);
  const parts = CONTEXT_OPTIONS.flatMap((option, index) => {
    const part = context?.[index];
    return part === undefined || part === '_default' ? [] : [option, part];
  });
  if (parts.length > 0) steps.push(`[ ! -e /sys/fs/selinux/enforce ] || chcon -h ${commandLine(parts)} ${words}`);
  if (flags !== undefined) steps.push(`chattr ${quote(flags)} ${words}`);
  return steps;
}

/** The id that a name, or an id in digits, stands for on the host. */
export async function accountId(host: Host, kind: 'user' | 'group', name: string): Promise<number | undefined> {
  if (/^\d+$/.test(name)) return Number(name);
  const { stdout } = await host.query(
    kind === 'user'
      ? sh`id -u -- ${name}`
      : sh`{ getent group -- ${name} || while read -r entry; do
          case $entry in ${name}:*) echo "$entry";; esac; done < /etc/group; } | cut -d: -f3`,
  );
  return stdout.length > 0 ? Number(stdout.toString()) : undefined;
}

/** Two names can share an id, so a name that differs is looked up. That costs a request only when one does differ. */
async function isSameAccount(host: Host, kind: 'user' | 'group', wanted: string, facts: PathFacts): Promise<boolean> {
  const [id, name] = kind === 'user' ? [facts.uid, facts.owner] : [facts.gid, facts.group];
  return wanted === name || (await accountId(host, kind, wanted)) === id;
}

function contextParts(context: string): string[] {
  const [user = '', role = '', type = '', ...level] = context.trim().split(':');
  return [user, role, type, level.join(':')];
}

async function contextToSet(host: Host, state: PathState, wanted: Attributes['context']): Promise<Settings['context']> {
  if (!wanted || !state.facts?.context) return undefined;
  const policy = wanted.includes('_default')
    ? contextParts((await host.query(sh`matchpathcon -n ${state.absolutePath}`)).stdout.toString())
    : [];
  const parts = wanted.map((part, index) => (part === '_default' ? policy[index] || undefined : part));
  const current = contextParts(state.facts.context);
  return parts.some((part, index) => part !== undefined && part !== current[index]) ? parts : undefined;
}

function hasFlags(current: string, wanted: string): boolean {
  const letters = [...wanted.slice(1)];
  if (wanted.startsWith('-')) return !letters.some((letter) => current.includes(letter));
  // `e` tells how the file system stores the file, and cannot be taken away.
  const extra = wanted.startsWith('=') && [...current].some((letter) => letter !== 'e' && !letters.includes(letter));
  return !extra && letters.every((letter) => current.includes(letter));
}

/** Those of the attributes that an existing path lacks. */
async function lacking(host: Host, state: PathState, facts: PathFacts, wanted: Attributes): Promise<Settings> {
  const [ownerFits, groupFits, context] = await Promise.all([
    wanted.owner === undefined || isSameAccount(host, 'user', wanted.owner, facts),
    wanted.group === undefined || isSameAccount(host, 'group', wanted.group, facts),
    contextToSet(host, state, wanted.context),
  ]);
  const mode =
    wanted.mode === undefined || facts.kind === 'link'
      ? undefined
      : resolveMode(wanted.mode, facts.mode, facts.kind === 'directory', state.umask);
  const losesSetId = !(ownerFits && groupFits) && (facts.mode & 0o6000) !== 0;
  return {
    owner: ownerFits ? undefined : wanted.owner,
    group: groupFits ? undefined : wanted.group,
    mode: mode === facts.mode && !losesSetId ? undefined : mode,
    context,
    flags: wanted.flags === undefined || hasFlags(facts.flags ?? '', wanted.flags) ? undefined : wanted.flags,
  };
}

interface Adjustment {
  readonly state: PathState;
  readonly facts: PathFacts;
  readonly settings: Settings;
}

/**
 * Gives attributes to a path that exists, and to `others` with it. There is no change if they all have them already.
 */
export async function planAttributes(
  host: Host,
  state: PathState,
  wanted: Attributes,
  others: readonly PathState[] = [],
): Promise<FileChange | undefined> {
  const all = await Promise.all(
    [state, ...others].map(async (each): Promise<Adjustment[]> => {
      if (!each.facts) return [];
      const settings = await lacking(host, each, each.facts, wanted);
      const differs = Object.values(settings).some((setting) => setting !== undefined);
      return differs ? [{ state: each, facts: each.facts, settings }] : [];
    }),
  );
  const adjustments = all.flat();
  const [first] = adjustments;
  if (!first) return undefined;
  return pathChange(`set the attributes of ${state.path}`, state.absolutePath, diffOf(first), ({ access }) => [
    recordingScript(access.undo, adjustments.map(recordOf)),
    ...groupedSteps(adjustments.map(({ state, settings }) => [quote(state.absolutePath), settings])),
  ]);
}

/** Steps that give each path, which is a shell word, its own settings, with few processes. */
export function groupedSteps(paths: readonly (readonly [word: string, settings: Settings])[]): string[] {
  const groups = new Map<string, { settings: Settings; words: string[] }>();
  for (const [word, settings] of paths) {
    const key = JSON.stringify(settings);
    const group = groups.get(key) ?? { settings, words: [] };
    group.words.push(word);
    groups.set(key, group);
  }
  return [...groups.values()].flatMap(({ settings, words }) =>
    inGroupsOf(MAX_PATHS_PER_COMMAND, words).flatMap((some) => attributeSteps(settings, some.join(' '))),
  );
}

function recordOf({ state, facts, settings }: Adjustment): UndoRecord {
  const summary = `set the attributes of ${state.path}`;
  const { kind, mode, owner, group } = snapshotOf(facts);
  const keepsMode = facts.kind === 'directory' || (facts.mode & 0o6000) === 0;
  const after = {
    kind,
    mode: settings.mode ?? (keepsMode ? mode : undefined),
    owner: settings.owner ?? owner,
    group: settings.group ?? group,
  };
  if ((settings.mode ?? settings.owner ?? settings.group) === undefined) {
    return { type: 'irreversible', summary, data: 'file flags and SELinux contexts are not recorded' };
  }
  return pathRecord(summary, { path: state.absolutePath, before: { kind, mode, owner, group }, after, inPlace: true });
}

function diffOf({ state, facts, settings }: Adjustment): Diff {
  const { owner, group, mode, context, flags } = settings;
  return propertyDiff(
    state.path,
    {
      owner: owner && facts.owner,
      group: group && facts.group,
      mode: mode === undefined ? undefined : formatMode(facts.mode),
      secontext: context && facts.context,
      attributes: flags && facts.flags,
    },
    {
      owner,
      group,
      mode: mode === undefined ? undefined : formatMode(mode),
      secontext: context?.join(':'),
      attributes: flags,
    },
  );
}
