import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { statPathSync } from '../controller/blocking.ts';
import type { Secrets } from '../engine/secrets.ts';
import { UserError } from '../errors.ts';
import { packageRoot } from '../package-root.ts';
import { standardScreen } from '../report/screen.ts';
import { quote } from '../transport/quote.ts';

export function initCommand(folder: string, secrets: Secrets): number {
  const existing = statPathSync(folder);
  if (existing && !(existing.isDirectory() && readdirSync(folder).length === 0)) {
    throw new UserError(`${folder} already exists, and was left as it is.`, {
      hint: 'Name a new folder: deployctl init FOLDER',
    });
  }
  cpSync(join(packageRoot, 'inventories/sample'), folder, { recursive: true });
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name));
  const written = files.filter((path) => statPathSync(path)?.isFile()).sort();
  const next = ['plan', 'run'].map((command) => `  deployctl ${command} deployctl.cluster.site -i ${quote(folder)}`);
  standardScreen(secrets).print(
    ['Put your hosts and addresses into:', ...written.map((path) => `  ${path}`), 'Then:', ...next].join('\n'),
  );
  return 0;
}
