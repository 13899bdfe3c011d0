// Many changes to files in one request.
import { inOrder, lines, type Script, type Step, sh } from '../../transport/script.ts';
import type { Host, PathFacts } from '../contract.ts';
import { newBoundary } from '../sections.ts';
import { HostError } from '../shell.ts';
import { parseStat } from '../stat-format.ts';
import { adjustingSteps } from './attributes.ts';
import type { FileChange } from './changes.ts';
import { sizeOf } from './content.ts';
import { ancestry, directorySteps } from './directory.ts';
import { linkSteps } from './link.ts';
import { describing, sendSteps, takeUndoNotes } from './perform.ts';
import { canBeStaged, noticesIn, stagedWriteSteps } from './staged-writes.ts';
import type { WriteChange } from './write.ts';
import { type Warned, warningsIn } from './write-notices.ts';

const MAX_CHANGES = 400;
/** The host's shell holds the whole request in memory, several times over. */
const MAX_CONTENT_BYTES = 1024 * 1024;
/** Of old and new contents, which are on the host's disk side by side, and which their diffs read in one reply. */
const MAX_FILE_BYTES = 16 * 1024 * 1024;

function canGoWithOthers(change: FileChange): boolean {
  switch (change.type) {
    case 'write':
      return canBeStaged(change);
    case 'directory':
      return !change.onlyIfAbsent && typeof change.attributes.mode !== 'string';
    case 'link':
      return !change.hard;
    case 'attributes':
      return change.adjustments.every(({ state }) => state === change.expects);
    default:
      return false;
  }
}

/** Changes that follow each other in a plan, and come to the same if the writes among them are made last. */
export class FileGroup {
  readonly changes: FileChange[] = [];
  /** The files that are written or copied from, and the directories that lead to them. */
  private readonly used = new Set<string>();
  private contentBytes = 0;
  private fileBytes = 0;

  static startingWith(change: FileChange): FileGroup | undefined {
    const group = new FileGroup();
    return group.add(change) ? group : undefined;
  }

  /** Whether it was taken. */
  add(change: FileChange): boolean {
    if (this.changes.length === MAX_CHANGES) return false;
    if (this.contentBytes > MAX_CONTENT_BYTES || this.fileBytes > MAX_FILE_BYTES) return false;
    const content = change.type === 'write' ? change.content : undefined;
    const source = content && 'hostPath' in content ? [content.hostPath] : [];
    const paths = [change.expects.absolutePath, ...source].map(ancestry);
    if (!canGoWithOthers(change) || paths.some((parts) => this.used.has(parts.at(-1) ?? ''))) return false;
    if (content) for (const path of paths.flat()) this.used.add(path);
    if (Buffer.isBuffer(content)) this.contentBytes += content.length;
    if (content) this.fileBytes += sizeOf(content) + (change.expects.facts?.size ?? 0);
    this.changes.push(change);
    return true;
  }
}

/** The steps that a change has when it is made alone, in a shell of their own. */
function ownSteps(change: FileChange, host: Host, ensured: Set<string>): Script {
  let steps: Step[] = [];
  if (change.type === 'directory') steps = directorySteps(change, host, ensured);
  if (change.type === 'link') steps = linkSteps(change, host);
  if (change.type === 'attributes') steps = adjustingSteps(change, host);
  return lines([sh`(`, inOrder([...steps, describing(change.expects.absolutePath)]), sh`)`]);
}

/** One warning of each kind stands for all the files that were written. */
function warnOnce(
  task: Warned,
  writes: readonly WriteChange[],
  stdout: string,
  made: ReadonlyMap<object, unknown>,
): void {
  const told = new Set<string>();
  for (const [index, notices] of noticesIn(stdout)) {
    const write = writes[index] as WriteChange;
    for (const warning of made.has(write) ? warningsIn(notices, write) : []) {
      const kind = warning.replace(write.expects.path, '');
      if (!told.has(kind)) task.warn(warning);
      told.add(kind);
    }
  }
}

/**
 * Makes the changes of a `FileGroup`. Gives what each path became, or why its change failed. A change that is left out
 * has not been made, and can be tried again.
 */
export async function applyTogether(
  changes: readonly FileChange[],
  host: Host,
  task: Warned,
): Promise<ReadonlyMap<object, PathFacts | HostError>> {
  const writes = changes.filter((change) => change.type === 'write');
  const others = changes.filter((change) => change.type !== 'write');
  const end = newBoundary();
  const ensured = new Set<string>();
  const output = await sendSteps(host, [
    ...others.flatMap((change) => [ownSteps(change, host, ensured), sh`printf %s ${end}`]),
    ...stagedWriteSteps(writes, host, end),
  ]);
  const sections = output.stdout.split(end);
  const settled = new Map<object, PathFacts | HostError>();
  for (const [index, change] of [...others, ...writes].slice(0, sections.length).entries()) {
    const stdout = takeUndoNotes(host, change.summary, sections[index] ?? '');
    if (index < sections.length - 1)
      settled.set(change, {
        ...parseStat(stdout.trim().split('\n').at(-1) ?? ''),
        ...(change.type === 'write' && { sha1: change.sha1 }),
      });
    else if (change.type !== 'write') settled.set(change, new HostError(change.summary, { ...output, stdout }));
  }
  const forgetUnlessMoved = async (write: FileChange): Promise<void> => {
    const { facts } = await host.observe(write.expects.absolutePath, { literal: true });
    if (facts?.inode !== (settled.get(write) as PathFacts).inode) settled.delete(write);
  };
  if (output.status !== 0) await Promise.all(writes.filter((write) => settled.has(write)).map(forgetUnlessMoved));
  warnOnce(task, writes, sections[others.length] ?? '', settled);
  return settled;
}
