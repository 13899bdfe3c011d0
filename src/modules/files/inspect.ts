import type { Observer } from '../../host/contract.ts';
import { HostError, textOutput } from '../../host/shell.ts';
import { ShellLibrary, type Word } from '../../transport/script.ts';

export const inspectLibrary = new ShellLibrary('modules/files/inspect.sh');

/** The checksum of a file on the host, or `undefined` if it is not a regular file that can be read. */
export async function checksumOnHost(host: Observer, path: Word, algorithm: string): Promise<string | undefined> {
  const output = textOutput(await host.query(inspectLibrary.call('dc_checksum', path, algorithm)));
  if (output.status !== 0) throw new HostError(`compute a checksum with ${algorithm}`, output);
  return output.stdout.split(' ')[0] || undefined;
}
