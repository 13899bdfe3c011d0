// Two large files of one host are compared byte by byte, which takes a fraction of the time of their checksums.
import type { Observer, PathState } from '../../host/contract.ts';
import { type Content, checksumOf } from '../../host/files/content.ts';
import { sh } from '../../transport/script.ts';
import { type ModuleContext, ModuleFailure, type Outcomes } from '../contract.ts';
import { checksumOnHost } from './inspect.ts';

/** Stands for the checksum of a large source, and for that of a file which has been found to hold the same bytes. */
export const NO_CHECKSUM = '';

/** The content and its destination, with checksums that are equal if the bytes are. A host may lack `cmp`. */
export async function comparable(
  host: Observer,
  content: Content,
  state: PathState,
): Promise<{ content: Content; state: PathState }> {
  if (!('hostPath' in content)) return { content, state };
  const { facts, absolutePath } = state;
  const unsummed = facts?.kind === 'file' && !facts.sha1 ? facts : undefined;
  if (
    unsummed?.size === content.size &&
    (await host.query(sh`cmp -s ${content.hostPath} ${absolutePath}`)).status === 0
  )
    return { content, state: { ...state, facts: { ...unsummed, sha1: content.sha1 } } };
  const sum = async (path: string): Promise<string | undefined> =>
    (await host.observe(path, { literal: true, sha1: true })).facts?.sha1;
  const [sha1, sha1Before] = await Promise.all([content.sha1 || sum(content.hostPath), unsummed && sum(absolutePath)]);
  if (!sha1) throw new ModuleFailure(`Source ${content.hostPath} not readable`);
  return {
    content: { ...content, sha1 },
    state: unsummed ? { ...state, facts: { ...unsummed, sha1: sha1Before } } : state,
  };
}

/** One that the comparison did without is worked out only for a result that is registered or shown. */
export async function reportedChecksum(
  { host, verbosity }: ModuleContext,
  content: Content,
  { isRegistered }: Outcomes,
): Promise<string | undefined> {
  if (!('hostPath' in content) || content.sha1 !== NO_CHECKSUM) return checksumOf(content);
  return isRegistered || verbosity > 0 ? checksumOnHost(host, content.hostPath, 'sha1') : undefined;
}
