import { type Command, Option } from 'commander';
import type { Secrets } from '../../engine/secrets.ts';
import { loadSettings } from '../../playbook/settings.ts';
import { ANSIBLE_FORKS } from '../../playbook/settings-table.ts';
import { addAdHocOptions } from '../commands/exec.ts';
import { addPlaybookOptions } from '../commands/run.ts';
import { terminalConsole } from '../open-project.ts';
import { perform } from '../perform.ts';
import type { RunFlags } from '../run.ts';
import { addHostOptions, addPlayOptions, type PlayFlags } from '../run-options.ts';
import type { AdHocFlags } from './ad-hoc.ts';
import { formatAsAnsible } from './errors.ts';
import { followedVersion } from './version.ts';

interface TransferFlags {
  readonly scpExtraArgs?: string;
  readonly sftpExtraArgs?: string;
}

/** Packer's users give these as a matter of course. */
function addTransferOptions(command: Command): Command {
  for (const program of ['scp', 'sftp']) command.addOption(new Option(`--${program}-extra-args <words>`).hideHelp());
  return command;
}

/** The flags under which `run` and `exec` do what Ansible would. */
async function asAnsible<Flags extends PlayFlags>(
  { scpExtraArgs, sftpExtraArgs, ...flags }: Flags & TransferFlags,
  secrets: Secrets,
): Promise<Flags> {
  for (const [program, words] of Object.entries({ scp: scpExtraArgs, sftp: sftpExtraArgs }))
    if (words) terminalConsole(secrets).warn(`--${program}-extra-args has no effect: deployctl runs no ${program}.`);
  // Whoever has set none may count on no more hosts being at work at once.
  const forks = loadSettings().forks === undefined && { forks: ANSIBLE_FORKS };
  const ansibleVersion = await followedVersion();
  return { ...forks, ...(ansibleVersion && { ansibleVersion }), ...(flags as Flags), isShim: true };
}

export function declarePlaybook(program: Command): void {
  addTransferOptions(addPlayOptions(addPlaybookOptions(program)))
    .argument('<playbook...>')
    .action((names: string[], flags: RunFlags) =>
      perform(
        async (secrets) => (await import('../run.ts')).runCommand(names, await asAnsible(flags, secrets), secrets),
        {},
        formatAsAnsible,
      ),
    );
}

export function declareAdHoc(program: Command): void {
  addTransferOptions(addHostOptions(addAdHocOptions(program)))
    .option('-t, --tree <folder>', "write each host's result to a file in this folder")
    .action((pattern: string, flags: AdHocFlags) =>
      perform(async (secrets) =>
        (await import('./ad-hoc.ts')).adHocCommand(pattern, await asAnsible(flags, secrets), secrets),
      ),
    );
}
