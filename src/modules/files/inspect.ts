import { checksum, checksumOfFile } from '../../checksum.ts';
import type { Observer } from '../../host/contract.ts';
import type { Content } from '../../host/files/content.ts';
import { HostError, textOutput } from '../../host/shell.ts';
import { ShellLibrary, type Word } from '../../transport/script.ts';
import type { Outcomes } from '../contract.ts';

export const inspectLibrary = new ShellLibrary('modules/files/inspect.sh');

/** The checksum of a file on the host, or `undefined` if it is not a regular file that can be read. */
export async function checksumOnHost(host: Observer, path: Word, algorithm: string): Promise<string | undefined> {
  const output = textOutput(await host.query(inspectLibrary.call('dc_checksum', path, algorithm)));
  if (output.status !== 0) throw new HostError(`compute a checksum with ${algorithm}`, output);
  return output.stdout.split(' ')[0] || undefined;
}

/** Where it costs another reading of the file, only for a result that is registered. A host may forbid MD5. */
export async function md5Of(
  host: Observer,
  content: Content,
  { isRegistered }: Outcomes,
): Promise<string | null | undefined> {
  if (Buffer.isBuffer(content)) return checksum(content, 'md5');
  if (!isRegistered) return undefined;
  if ('controllerPath' in content) return checksumOfFile(content.controllerPath, 'md5');
  const { status, stdout } = await host.query(inspectLibrary.call('dc_checksum', content.hostPath, 'md5'));
  return (status === 0 && stdout.toString().split(' ')[0]) || null;
}
