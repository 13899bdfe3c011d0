import { UserError } from '../errors.ts';
import { splitWords } from '../formats/words.ts';
import type { Observer } from '../host/contract.ts';
import { sh } from '../transport/script.ts';
import { folderLibrary } from './host-folder.ts';

/** Ansible's order, followed by what older distributions have. */
export const CANDIDATES = [
  ...['3.14', '3.13', '3.12', '3.11', '3.10', '3.9'].map((version) => `python${version}`),
  '/usr/bin/python3',
  'python3',
  '/usr/libexec/platform-python',
  '/usr/bin/python',
  'python',
];

export const isDiscovered = (setting: string): boolean => /^auto(_legacy)?(_silent)?$/.test(setting);

/** The command that starts Python on a host. `setting` is `ansible_python_interpreter`: a command, or `auto`. */
export async function findInterpreter(host: Observer, setting: string, moduleName: string): Promise<string[]> {
  const discovers = isDiscovered(setting);
  const words = discovers ? [] : splitWords(setting);
  const reply = await host.query(
    discovers ? folderLibrary.call('dc_find_python', CANDIDATES) : sh`command -v ${words[0] ?? ''}`,
  );
  const found = reply.stdout.toString().trim();
  if (found) return discovers ? [found] : words;
  const problem = discovers ? 'none was found there' : `its interpreter ${setting} does not exist there`;
  throw new UserError(`The module ${moduleName} needs Python on the host, and ${problem}.`, {
    hint: "Install python3 there ('package' needs no Python), or set ansible_python_interpreter to its path.",
  });
}
