import { EXIT } from '../engine/exit-codes.ts';
import type { Secrets } from '../engine/secrets.ts';
import { UserError } from '../errors.ts';
import { loadNative, nativeNames, shortName } from '../modules/registry.ts';
import { jsonDocument } from '../report/json.ts';
import { formatModule, formatModuleList, moduleEntries, moduleFields } from '../report/module-docs.ts';
import { standardScreen } from '../report/screen.ts';
import { didYouMean } from '../suggest.ts';
import { jsonIndent, type OutputFlags, wantsJson } from './output-options.ts';

export async function docCommand(name: string | undefined, flags: OutputFlags, secrets: Secrets): Promise<number> {
  const screen = standardScreen(secrets);
  const wanted = name === undefined ? undefined : await loadNative(name);
  if (name !== undefined && !wanted) {
    const known = nativeNames().map(name.includes('.') ? String : shortName);
    const hint =
      didYouMean(name, known) ?? `A module of Ansible's or of a collection is described by: ansible-doc ${name}`;
    throw new UserError(`There is no built-in module '${name}'.`, { hint });
  }
  const entries = (await moduleEntries()).filter(({ module }) => !wanted || module === wanted);
  if (wantsJson(flags))
    screen.print(jsonDocument({ type: 'modules', modules: entries.map(moduleFields) }, jsonIndent(flags)));
  else screen.print(wanted ? entries.map(formatModule).join('\n') : formatModuleList(entries));
  return EXIT.ok;
}
