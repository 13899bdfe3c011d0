import { type Command, Option } from 'commander';
import { perform } from '../perform.ts';
import { addVaultOptions, repeated } from '../project-options.ts';
import type { VaultAction, VaultCommandFlags } from '../vault.ts';

const EXAMPLES: Readonly<Record<VaultAction, readonly string[]>> = {
  create: ['group_vars/all/vault.yml'],
  encrypt: ['secrets.yml', '--vault-id prod@prompt --output secrets.yml < plain.yml'],
  decrypt: ['secrets.yml', 'secrets.yml --output -'],
  view: ['secrets.yml --vault-password-file ~/.vault-pass'],
  edit: ['group_vars/all/vault.yml'],
  encrypt_string: ['--prompt --name keepalived_password', '--stdin-name token < token.txt'],
  rekey: ['secrets.yml --vault-id old@prompt --new-vault-id new@prompt'],
};

function examples(actions: readonly VaultAction[]): string {
  const lines = actions.flatMap((action) => EXAMPLES[action].map((rest) => `  deployctl vault ${action} ${rest}`));
  return `\nExamples:\n${lines.join('\n')}`;
}

export function registerVault(program: Command): void {
  const vault = program
    .command('vault')
    .summary('encrypt and decrypt secrets')
    .description('Encrypt and decrypt files and values, in the format of ansible-vault.')
    .addHelpText('after', examples(['create', 'edit', 'view', 'encrypt_string']));
  addVaultCommands(vault);
}

export function addVaultCommands(vault: Command): void {
  const add = (action: VaultAction, operands: string, description: string) =>
    addVaultOptions(vault.command(action).description(description).argument(operands))
      .addHelpText('after', examples([action]))
      .action((given: string | string[], flags: VaultCommandFlags) =>
        perform(async (secrets) => (await import('../vault.ts')).vaultCommand(action, [given].flat(), flags, secrets)),
      );
  const encryptId = () => new Option('--encrypt-vault-id <label>', 'of several vault ids, the one to encrypt with');
  const output = () => new Option('--output <file>', "write to this file, or with '-' to the standard output");

  add('create', '<file>', 'write a new encrypted file in your editor').addOption(encryptId());
  add('encrypt', '[files...]', 'encrypt files in place, or the standard input')
    .addOption(encryptId())
    .addOption(output());
  add('decrypt', '[files...]', 'decrypt files in place, or the standard input').addOption(output());
  add('view', '<files...>', 'print encrypted files');
  add('edit', '<files...>', 'change encrypted files in your editor').addOption(encryptId());
  add('encrypt_string', '[texts...]', 'encrypt texts, or the standard input, as !vault values')
    .option('-n, --name <variable>', "the variable's name; repeatable", repeated)
    .option('--stdin-name <variable>', "the variable's name for the standard input")
    .option('-p, --prompt', 'ask for the text, which keeps it out of the history of your shell')
    .addOption(encryptId())
    .addOption(output());
  add('rekey', '<files...>', 'encrypt files again with a new password')
    .option('--new-vault-id <[label@]source>', 'the new password, as for --vault-id')
    .addOption(new Option('--new-vault-password-file <file>', 'a file with the new password').conflicts('newVaultId'));
}
