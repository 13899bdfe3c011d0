import { UserError } from '../errors.ts';
import type { Reply } from '../transport/contract.ts';
import { quote } from '../transport/quote.ts';
import type { CommandOutput } from './contract.ts';

const HOMEBREW_COREUTILS = '/opt/homebrew/opt/coreutils/libexec/gnubin:/usr/local/opt/coreutils/libexec/gnubin';

/** Our own code finds its programs whatever `PATH` the task or the login gives. macOS's own `stat` will not do. */
export const SYSTEM_PATH = `PATH=\${PATH:+$PATH:}/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin
[ ! -d /System/Library ] || PATH=${HOMEBREW_COREUTILS}:$PATH; export PATH`;
export const PLAIN_MESSAGES = 'LC_ALL=C; export LC_ALL';

const VARIABLE_NAME = /^[A-Za-z_]\w*$/;
const HOME_FOLDER = /^~(?:[A-Za-z_][\w.-]*)?(?:\/|$)/;
const VARIABLE = /(\$(?!_\b)[A-Za-z_]\w*|\$\{(?!_\b)[A-Za-z_]\w*\})/;

export function exportLines(environment: Readonly<Record<string, string>>): string[] {
  return Object.entries(environment).map(([name, value]) => {
    if (!VARIABLE_NAME.test(name)) {
      throw new UserError(`'${name}' cannot be the name of an environment variable.`, {
        hint: 'Use letters, digits and underscores, and do not start with a digit.',
      });
    }
    return `export ${name}=${quote(value)}`;
  });
}

/**
 * One shell word in which the host expands a leading `~` and any `$NAME`, as Ansible does for paths and for the
 * arguments of `command`. A variable that is not set stays as written, and nothing else is special.
 */
export function expandingWord(text: string): string {
  const home = HOME_FOLDER.exec(text)?.[0] ?? '';
  const parts = text
    .slice(home.length)
    .split(VARIABLE)
    .map((part, index) => (index % 2 === 1 ? variableOrItself(part) : part && quote(part)));
  return home + parts.join('') || "''";
}

/** Only what is exported counts: the shell has variables of its own, such as bash's `HOSTNAME`. */
function variableOrItself(written: string): string {
  const name = written.replace(/[${}]/g, '');
  const exported = `*"export ${name}="* | *"declare -x ${name}="*`;
  return `"$(case $(export -p) in (${exported}) printf %s "$${name}";; (*) printf %s ${quote(written)};; esac)"`;
}

export function textOutput({ status, stdout, stderr }: Reply): CommandOutput {
  return { status, stdout: stdout.toString(), stderr: stderr.toString() };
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
