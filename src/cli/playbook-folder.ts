import { resolve } from 'node:path';
import { statPathSync } from '../controller/blocking.ts';
import { UserError } from '../errors.ts';
import { loadSettings } from '../playbook/settings.ts';
import { expandPath } from '../playbook/settings-file.ts';

/** For a command without a playbook: where `group_vars`, roles and templates are looked for. */
export function playbookFolder(given = loadSettings().playbookDir ?? '.'): string {
  const folder = resolve(expandPath(given));
  if (statPathSync(folder)?.isDirectory()) return folder;
  throw new UserError(`The playbook folder ${folder} is not a folder.`, {
    hint: 'Check --playbook-dir and the setting playbook_dir.',
  });
}
