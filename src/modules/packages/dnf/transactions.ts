// The runs of dnf that a task may need.
import { type ModuleContext, ModuleFailure } from '../../contract.ts';
import { flags } from '../../system/programs.ts';
import { preview, usesDnf5 } from './dnf-command.ts';
import type { DnfArguments } from './parameters.ts';
import { isFile, type Presence, presenceOf } from './presence.ts';

export interface Transactions {
  /** Each as its command and arguments. */
  readonly commands: readonly string[][];
  /** Those of Ansible's `results` that are known before dnf runs. */
  readonly remarks: readonly string[];
}

/** The names that are in one of these states. */
type Select = (...wanted: Presence[]) => string[];

const command = (words: readonly string[], packages: readonly string[]): string[][] =>
  packages.length > 0 ? [[...words, ...packages]] : [];

function installFlags(args: DnfArguments): string[] {
  return flags({
    '--refresh': args.update_cache,
    '--allowerasing': args.allowerasing,
    '--skip-broken': args.skip_broken,
    '--downloadonly': args.download_only,
    '--destdir': args.download_only && args.download_dir,
    '--security': args.security,
    '--bugfix': args.bugfix,
  });
}

/** dnf installs an older version whenever one is named, which Ansible does only with `allow_downgrade`. */
async function withoutDowngrades(
  context: ModuleContext,
  args: DnfArguments,
  specs: readonly string[],
): Promise<string[]> {
  const kept: string[] = [];
  for (const spec of specs) {
    const versioned = !args.allow_downgrade && /-\d|[<=]|\.rpm$/.test(spec);
    const table = versioned ? (await preview(context, args, ['install', ...installFlags(args), spec])).stdout : '';
    if (!/^Downgrading:/m.test(table) || /^(Installing|Upgrading):/m.test(table)) kept.push(spec);
  }
  return kept;
}

function removal(args: DnfArguments, select: Select): Transactions {
  const commands = [
    ...command(['remove'], select('installed', 'unknown')),
    ...(args.autoremove ? [['autoremove']] : []),
  ];
  return {
    commands: args.download_only ? [] : commands,
    remarks: [
      ...select('absent').map((spec) => `No match for argument: ${spec}`),
      ...select('excluded').map((spec) => `All matches were filtered out by exclude filtering for argument: ${spec}`),
    ],
  };
}

/** As in Ansible, `update_only` upgrades under `state: present` too, but not with dnf5. */
async function installation(context: ModuleContext, args: DnfArguments, select: Select): Promise<Transactions> {
  const { update_only } = args;
  const isLatest = args.state === 'latest';
  const upgrade = [args.security || args.bugfix ? 'upgrade-minimal' : 'upgrade', ...installFlags(args)];
  const upgradesAll = isLatest && select('unknown').includes('*');
  const lacking = select('absent', 'excluded', 'unknown').filter((spec) => !upgradesAll || spec !== '*');
  if (upgradesAll && !update_only && lacking.length + select('installed').length > 0)
    context.warn("'*' upgrades what is installed. Beside other names, Ansible would install every package there is.");
  const groups = isLatest ? [] : select('unknown').filter((spec) => spec.startsWith('@'));
  const missing = update_only ? groups : await withoutDowngrades(context, args, lacking);
  const rising = isLatest || update_only ? select('installed', 'unknown').filter((one) => !groups.includes(one)) : [];
  const passedOver = update_only ? select('absent', 'excluded').filter((spec) => !isFile(spec)) : [];
  const files = select('installed', 'absent').filter(isFile);
  // A file that is installed already keeps a pattern beside it from choosing another version.
  const pinned = missing.length > 0 && !update_only ? select('installed').filter(isFile) : [];
  const commands = [
    ...command(['install', ...installFlags(args)], [...pinned, ...missing]),
    ...(upgradesAll ? [upgrade] : command(upgrade, rising)),
  ];
  const leavesAll = update_only && !isLatest && commands.length > 0 && (await usesDnf5(context.host, args));
  return {
    commands: leavesAll ? [] : commands,
    remarks: [
      ...files.map((file) => `Installed ${file}`),
      ...passedOver.map((spec) => `Packages providing ${spec} not installed due to update_only specified`),
    ],
  };
}

export async function chooseTransactions(
  context: ModuleContext,
  args: DnfArguments,
  specs: readonly string[],
): Promise<Transactions> {
  const removes = args.autoremove || args.state === 'absent' || args.state === 'removed';
  if (removes && specs.some(isFile)) throw new ModuleFailure('Cannot remove paths -- please specify package name.');
  const found = await Promise.all(specs.map((spec) => presenceOf(context, args, spec, removes || args.update_only)));
  const select: Select = (...wanted) => specs.filter((_, index) => wanted.includes(found[index] as Presence));
  return removes ? removal(args, select) : installation(context, args, select);
}
