import { UserError } from '../errors.ts';
import type { Reply } from '../transport/contract.ts';
import { lines, type Script, ShellLibrary, sh } from '../transport/script.ts';
import { decodeText } from '../values/bytes.ts';
import type { Command, CommandOutput } from './contract.ts';

const VARIABLE_NAME = /^[A-Za-z_]\w*$/;
const HOME_FOLDER = /^~(?:[A-Za-z_][\w.-]*)?(?:\/|$)/;
const VARIABLE = /(\$(?!_\b)[A-Za-z_]\w*|\$\{(?!_\b)[A-Za-z_]\w*\})/;

export const hostLibrary = new ShellLibrary('host/host.sh');

export const ON_SYSTEM_PATH: Script = hostLibrary.call('dc_system_path');

/** What goes before code of our own: its programs are found, and their output is not translated. */
export const OWN_CODE: Script = sh`${ON_SYSTEM_PATH}; export LC_ALL=C`;

export function scriptOf(command: Command): Script {
  return 'code' in command ? command : sh`exec ${command}`;
}

export function requireVariableName(name: string): string {
  if (VARIABLE_NAME.test(name)) return name;
  throw new UserError(`'${name}' cannot be the name of an environment variable.`, {
    hint: 'Use letters, digits and underscores, and do not start with a digit.',
  });
}

export function exporting(environment: Readonly<Record<string, string>>): Script {
  return lines(Object.entries(environment).map(([name, value]) => sh`export ${requireVariableName(name)}=${value}`));
}

/** One shell word made of these. */
export function glued(parts: readonly Script[]): Script {
  return parts.length === 0 ? sh`''` : parts.reduce((word, part) => sh`${word}${part}`);
}

/**
 * One shell word in which the host expands a leading `~` and any `$NAME`, as Ansible does for paths and for the
 * arguments of `command`. A variable that is not set stays as written, and nothing else is special.
 */
export function expanded(text: string): Script {
  const home = HOME_FOLDER.exec(text)?.[0] ?? '';
  const parts = text
    .slice(home.length)
    .split(VARIABLE)
    .flatMap((part, index) => {
      if (index % 2 === 0) return part ? [sh`${part}`] : [];
      return [sh`"$(${hostLibrary.call('dc_variable', part.replace(/[${}]/g, ''), part)})"`];
    });
  // What follows the tilde has only characters that need no quotes.
  return glued(home ? [home === '~' ? sh`~` : sh`~${home.slice(1)}`, ...parts] : parts);
}

/** Bytes that are not UTF-8 survive, so a name that a program prints can be used again. */
export function textOutput({ status, stdout, stderr }: Reply): CommandOutput {
  return { status, stdout: decodeText(stdout), stderr: decodeText(stderr) };
}

/** A step failed on the host. */
export class HostError extends UserError {
  constructor(
    what: string,
    readonly output: CommandOutput,
  ) {
    super(`Could not ${what}: ${output.stderr.trim() || output.stdout.trim() || `exit status ${output.status}`}`);
  }
}
