import { resolve } from 'node:path';
import { evaluateSuspending } from '../controller/suspension.ts';
import type { Secrets } from '../engine/secrets.ts';
import { OptionError, UserError } from '../errors.ts';
import { dumpJson } from '../formats/json.ts';
import { dumpYaml } from '../formats/yaml-dump.ts';
import { InventoryViews, MARKER_TAGS } from '../report/inventory-views.ts';
import { didYouMean } from '../suggest.ts';
import type { Dict } from '../values/value.ts';
import { replaceFile } from '../vars/vault-editing.ts';
import { openProject, type Project, terminalConsole } from './open-project.ts';
import type { ProjectFlags } from './project-options.ts';

export interface InventoryFlags extends ProjectFlags {
  readonly list?: boolean;
  readonly host?: string;
  readonly graph?: boolean;
  readonly vars?: boolean;
  readonly yaml?: boolean;
  readonly export?: boolean;
  readonly playbookDir?: string;
  readonly output?: string;
}

export async function inventoryCommand(group = 'all', flags: InventoryFlags, secrets: Secrets): Promise<undefined> {
  const user = terminalConsole(secrets);
  const project = await openProject(flags, user, flags.playbookDir);
  const { settings, inventory, limit } = project;
  const playbookFolder = flags.playbookDir ?? settings.playbookDir;
  const hosts = new Set(limit.apply(inventory.match('all')));
  const views = new InventoryViews(inventory, {
    exported: flags.export ?? settings.inventoryExport,
    merges: settings.hashBehaviour === 'merge',
    playbookFolders: playbookFolder === undefined ? [] : [resolve(playbookFolder)],
    hosts,
    // A program that imports the inventory would store the masks.
    mask: (value) => (flags.isShim ? value : secrets.maskValue(value)),
  });
  const format = (data: Dict) =>
    flags.yaml
      ? dumpYaml(data, { tags: MARKER_TAGS })
      : `${dumpJson(data, { indent: 4, sortKeys: true, ensureAscii: false })}\n`;
  const shown = (): string => {
    if (flags.graph) return `${views.graph(group, flags.vars ?? false).join('\n')}\n`;
    if (flags.host !== undefined) return format(views.host(singleHost(project, flags.host)));
    return format(flags.yaml ? views.tree() : views.list());
  };
  // With the hosts' files read beforehand, the whole need not be started again for each of them.
  if (!flags.graph && flags.host === undefined)
    for (const host of hosts) await evaluateSuspending(() => views.host(host));
  if (flags.isShim) checkSubject(project, group, flags);
  const text = await evaluateSuspending(shown);
  if (!secrets.isEmpty && !flags.isShim)
    user.warn("Values from vault files are masked here; 'deployctl vault view' shows them.");
  if (flags.output === undefined) process.stdout.write(text);
  else await replaceFile(flags.output, text);
}

/** Ansible has an exit code of its own for these. */
function checkSubject({ inventory }: Project, group: string, { graph, host }: InventoryFlags): void {
  if (graph && !inventory.graph.groups.has(group)) throw new OptionError(`There is no group '${group}'.`);
  if (host !== undefined && !inventory.hasHost(host) && inventory.match(host).length !== 1)
    throw new OptionError(`--host needs one host, which '${host}' is not.`);
}

function singleHost({ inventory }: Project, pattern: string): string {
  const [host, ...others] = inventory.hasHost(pattern) ? [pattern] : inventory.match(pattern);
  if (host !== undefined && others.length === 0) return host;
  throw new UserError(`--host needs one host, and '${pattern}' matches ${host ? others.length + 1 : 'none'}.`, {
    hint: didYouMean(pattern, inventory.match('all')),
  });
}
