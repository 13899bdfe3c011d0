import { type Command, Option } from 'commander';
import { addOutputOptions } from './output-options.ts';
import { addHostOptions } from './run-options.ts';

/** The flags that `openPreview` reads. */
export function addPreviewOptions(command: Command): Command {
  command
    .option('--playbook <file>', "with the variables of this playbook's plays and roles")
    .addOption(
      new Option('--playbook-dir <folder>', 'without a playbook, where more group_vars are (default: here)').conflicts(
        'playbook',
      ),
    );
  return addOutputOptions(addHostOptions(command));
}
