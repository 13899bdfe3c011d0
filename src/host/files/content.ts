import { createReadStream } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { checksum } from '../../checksum.ts';
import type { StreamedInput } from '../../transport/contract.ts';
import { decodeText } from '../../values/bytes.ts';
import type { Diff, Observer, PathState } from '../contract.ts';

/** Ansible's default for `max_diff_size`. */
export const MAX_DIFF_BYTES = 104_448;
const CHUNK_BYTES = 1024 * 1024;

/** A file on the controller that is too large to hold in memory. */
export interface ControllerContent {
  readonly controllerPath: string;
  readonly size: number;
  readonly sha1: string;
}

/** The content of a file that is on the host already. */
export interface HostContent {
  readonly hostPath: string;
  /** It is one of the host's own files, and not the task's scratch. */
  readonly isOriginal?: boolean;
  readonly size: number;
  readonly sha1: string;
}

export type Content = Buffer | ControllerContent | HostContent;

export function checksumOf(content: Content): string {
  return Buffer.isBuffer(content) ? checksum(content) : content.sha1;
}

export function sizeOf(content: Content): number {
  return Buffer.isBuffer(content) ? content.length : content.size;
}

/** The content as a request's input. */
export function inputOf(content: Buffer | ControllerContent): Buffer | StreamedInput {
  if (Buffer.isBuffer(content)) return content;
  return { size: content.size, open: () => createReadStream(content.controllerPath, { highWaterMark: CHUNK_BYTES }) };
}

/** The bytes, which for a file on the host costs a request. */
export async function bytesOf(host: Observer, content: Content): Promise<Buffer> {
  if (Buffer.isBuffer(content)) return content;
  if ('controllerPath' in content) return readFile(content.controllerPath);
  return readOnHost(host, content.hostPath);
}

async function readOnHost(host: Observer, path: string): Promise<Buffer> {
  const { facts } = await host.observe(path, { literal: true, follow: true, content: true });
  return facts?.content ?? Buffer.alloc(0);
}

export async function contentDiff(host: Observer, state: PathState, content: Content): Promise<Diff> {
  const { path: subject, facts } = state;
  const skipped = (note: string): Diff => ({ subject, before: '', after: '', note });
  if (Math.max(facts?.size ?? 0, sizeOf(content)) > MAX_DIFF_BYTES) {
    return skipped(`diff skipped: the file is larger than ${MAX_DIFF_BYTES} bytes`);
  }
  if (facts?.kind === 'file' && !facts.content && !facts.sha1) return skipped('diff skipped: the file cannot be read');
  const [before, after] = await Promise.all([
    facts?.content ?? (facts ? readOnHost(host, state.absolutePath) : Buffer.alloc(0)),
    bytesOf(host, content),
  ]);
  if (before.includes(0) || after.includes(0)) return skipped('diff skipped: the file appears to be binary');
  return { subject, before: decodeText(before), after: decodeText(after) };
}
