import { checksum as sha1Of } from '../../checksum.ts';
import type { StreamedInput } from '../../transport/contract.ts';
import type { Diff, Host, PathState } from '../contract.ts';

/** Ansible's default for `max_diff_size`. */
export const MAX_DIFF_BYTES = 104_448;

/** Content that is too large to hold in memory. */
export interface StreamedContent extends StreamedInput {
  readonly sha1: string;
}

/** The content of a file that is on the host already. */
export interface HostContent {
  readonly hostPath: string;
  readonly size: number;
  readonly sha1: string;
}

export type Content = Buffer | StreamedContent | HostContent;

export function checksumOf(content: Content): string {
  return Buffer.isBuffer(content) ? sha1Of(content) : content.sha1;
}

export function sizeOf(content: Content): number {
  return Buffer.isBuffer(content) ? content.length : content.size;
}

/** The bytes, which for a file on the host costs a request. */
export async function bytesOf(host: Host, content: Content): Promise<Buffer> {
  if (Buffer.isBuffer(content)) return content;
  if ('open' in content) return Buffer.concat(await content.open().toArray());
  return readFile(host, content.hostPath);
}

async function readFile(host: Host, path: string): Promise<Buffer> {
  const { facts } = await host.observe(path, { literal: true, content: true });
  return facts?.content ?? Buffer.alloc(0);
}

export async function contentDiff(host: Host, state: PathState, content: Content): Promise<Diff> {
  const { path: subject, facts } = state;
  const skipped = (note: string): Diff => ({ subject, before: '', after: '', note });
  if (Math.max(facts?.size ?? 0, sizeOf(content)) > MAX_DIFF_BYTES) {
    return skipped(`diff skipped: the file is larger than ${MAX_DIFF_BYTES} bytes`);
  }
  if (facts?.kind === 'file' && !facts.content && !facts.sha1) return skipped('diff skipped: the file cannot be read');
  const [before, after] = await Promise.all([
    facts?.content ?? (facts ? readFile(host, state.absolutePath) : Buffer.alloc(0)),
    bytesOf(host, content),
  ]);
  if (before.includes(0) || after.includes(0)) return skipped('diff skipped: the file appears to be binary');
  return { subject, before: before.toString(), after: after.toString() };
}
