import type { Diff, Host, Observer, PathFacts } from '../contract.ts';
import { applyWrite } from './apply-write.ts';
import { type AttributesChange, applyAttributes, attributesDiff } from './attributes.ts';
import { applyDirectory, type DirectoryChange, directoryDiff } from './directory.ts';
import { applyLink, type LinkChange, linkDiff } from './link.ts';
import { applyRemoval, type RemoveChange, removalDiff } from './remove.ts';
import { applyTimes, type TimesChange, timesDiff } from './times.ts';
import { type WriteChange, writeDiff } from './write.ts';
import type { Warned } from './write-notices.ts';

export type FileChange = WriteChange | AttributesChange | TimesChange | DirectoryChange | LinkChange | RemoveChange;

interface FileExecutor<C> {
  diff(change: C, host: Observer): Diff | Promise<Diff | undefined>;
  apply(change: C, host: Host, task?: Warned): Promise<PathFacts | undefined>;
}

export const FILE_EXECUTORS: { readonly [C in FileChange as C['type']]: FileExecutor<C> } = {
  write: { diff: writeDiff, apply: applyWrite },
  attributes: { diff: attributesDiff, apply: applyAttributes },
  times: { diff: timesDiff, apply: applyTimes },
  directory: { diff: directoryDiff, apply: applyDirectory },
  link: { diff: linkDiff, apply: applyLink },
  remove: { diff: removalDiff, apply: applyRemoval },
};

export function applyFileChange(change: FileChange, host: Host): Promise<PathFacts | undefined> {
  return (FILE_EXECUTORS[change.type] as FileExecutor<FileChange>).apply(change, host);
}
