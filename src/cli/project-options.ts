import { type Command, Option } from 'commander';

export interface VaultFlags {
  readonly vaultId?: readonly string[];
  readonly vaultPasswordFile?: readonly string[];
  readonly vaultPassFile?: readonly string[];
  readonly askVaultPass?: boolean;
  readonly askVaultPassword?: boolean;
}

export interface ProjectFlags extends VaultFlags {
  readonly inventory?: readonly string[];
  readonly inventoryFile?: readonly string[];
  readonly limit?: string;
  /** The command was called by one of Ansible's names, and does what Ansible would where the two differ. */
  readonly isShim?: boolean;
}

/** For a flag that may be given several times. */
export function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function addVaultOptions(command: Command): Command {
  return command
    .option('--vault-id <[label@]source>', "a vault password from a file, a script or 'prompt'; repeatable", repeated)
    .option('--vault-password-file <file>', 'a file or script that gives a vault password; repeatable', repeated)
    .option('-J, --ask-vault-pass', 'ask for the vault password')
    .addOption(new Option('--vault-pass-file <file>').argParser(repeated).hideHelp())
    .addOption(new Option('--ask-vault-password').hideHelp());
}

/** The flags that `openProject` reads: `-i`, `-l` and those of the vault. */
export function addProjectOptions(command: Command): Command {
  command
    .option('-i, --inventory <source>', "an inventory file, folder or script, or 'host1,host2,'; repeatable", repeated)
    .addOption(new Option('--inventory-file <source>').argParser(repeated).hideHelp())
    .option('-l, --limit <pattern>', 'only the hosts that match this pattern, or that @FILE lists');
  return addVaultOptions(command);
}
