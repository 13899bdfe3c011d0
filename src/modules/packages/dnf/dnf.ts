import type { Observer } from '../../../host/contract.ts';
import { sh } from '../../../transport/script.ts';
import type { Change } from '../../changes/executors.ts';
import { defineProcedure } from '../../changes/opaque.ts';
import { defineModule, type ModuleContext, ModuleFailure, type Plan } from '../../contract.ts';
import { flags } from '../../system/programs.ts';
import {
  commaSeparated,
  fetchesUnchecked,
  foreseenResults,
  installedPackages,
  preview,
  requireSuccess,
  runDnf,
} from './dnf-command.ts';
import { type DnfArguments, dnfParameters } from './parameters.ts';

/** rpm cannot tell whether these are installed: groups, patterns, comparisons and addresses. */
const FOR_DNF_TO_JUDGE = /^@|[*?[<>=]|:\/\//;

async function isInstalled(host: Observer, { installroot }: DnfArguments, spec: string): Promise<boolean | undefined> {
  if (FOR_DNF_TO_JUDGE.test(spec)) return undefined;
  const rpm = ['rpm', '--root', installroot, '-q'];
  const script = spec.endsWith('.rpm')
    ? sh`name=$(rpm -qp ${spec}) && ${rpm} "$name"`
    : sh`${rpm} ${spec} || ${rpm} --whatprovides ${spec}`;
  return (await host.query(script)).status === 0;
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
    const table = versioned ? await preview(context, args, ['install', ...installFlags(args), spec]) : undefined;
    if (!table || !/^Downgrading:/m.test(table) || /^(Installing|Upgrading):/m.test(table)) kept.push(spec);
  }
  return kept;
}

function installFlags(args: DnfArguments): string[] {
  return flags({
    '--refresh': args.update_cache,
    '--allowerasing': args.allowerasing,
    '--skip-broken': args.skip_broken,
    '--downloadonly': args.download_only,
    '--destdir': args.download_only && args.download_dir,
  });
}

const removes = ({ state, autoremove }: DnfArguments): boolean =>
  state === undefined ? autoremove : state === 'absent' || state === 'removed';

/** Those that no installed package answers to, where that is to be told: in a removal, and under `update_only`. */
async function notThere(context: ModuleContext, args: DnfArguments, specs: readonly string[]): Promise<string[]> {
  if (!removes(args) && !args.update_only) return [];
  const known = await Promise.all(specs.map((spec) => isInstalled(context.host, args, spec)));
  const absent: string[] = [];
  for (const [index, spec] of specs.entries()) {
    if (known[index] === false && !spec.endsWith('.rpm')) absent.push(spec);
    if (known[index] !== undefined || /^@|:\/\/|^\*$/.test(spec)) continue;
    const query = ['-q', 'repoquery', '--installed', ...(/[<>=]/.test(spec) ? ['--whatprovides'] : []), spec];
    const { status, stdout } = await runDnf(context, args, query, context.host.probe);
    if (status === 0 && stdout.trim() === '') absent.push(spec);
  }
  return absent;
}

const resultFor = (args: DnfArguments, absent: string): string =>
  removes(args)
    ? `No match for argument: ${absent}`
    : `Packages providing ${absent} not installed due to update_only specified`;

/** The runs of dnf that may be needed, each as its command and arguments. */
async function chooseCommands(
  context: ModuleContext,
  args: DnfArguments,
  specs: readonly string[],
): Promise<string[][]> {
  const { state } = args;
  const installed = await Promise.all(specs.map((spec) => isInstalled(context.host, args, spec)));
  const possibly = (answer: boolean): string[] => specs.filter((_, index) => (installed[index] ?? answer) === answer);
  const command = (words: readonly string[], packages: readonly string[]): string[][] =>
    packages.length > 0 ? [[...words, ...packages]] : [];
  if (removes(args) && specs.some((spec) => spec.endsWith('.rpm')))
    throw new ModuleFailure('Cannot remove paths -- please specify package name.');
  if (removes(args) && args.download_only) return [];
  if (removes(args)) return [...command(['remove'], possibly(true)), ...(args.autoremove ? [['autoremove']] : [])];
  if (args.autoremove) throw new ModuleFailure('Autoremove should be used alone or with state=absent');

  const { security, bugfix } = args;
  const upgrade = [
    security || bugfix ? 'upgrade-minimal' : 'upgrade',
    ...installFlags(args),
    ...flags({ '--security': security, '--bugfix': bugfix }),
  ];
  if (state === 'latest' && specs.includes('*')) return [upgrade];
  const unpatchable = state === 'latest' && (security || bugfix) && !args.update_only;
  const failures = specs.filter((spec, index) => unpatchable && installed[index] === false && !spec.endsWith('.rpm'));
  if (failures.length > 0) {
    const hint = `${failures.join(', ')} is not installed, so it has no fixes. Set \`update_only\` to pass over it.`;
    throw new ModuleFailure('Failed to install some of the specified packages', { rc: 1, results: [], failures }, hint);
  }
  const missing = state === 'latest' && args.update_only ? [] : await withoutDowngrades(context, args, possibly(false));
  return [
    ...command(['install', ...installFlags(args)], missing),
    ...command(upgrade, state === 'latest' ? possibly(true) : []),
  ];
}

async function planPreview(
  context: ModuleContext,
  args: DnfArguments,
  commands: readonly string[][],
  changes: readonly Change[],
  unmatched: readonly string[],
): Promise<Plan> {
  const tables: string[] = [];
  for (const words of commands) tables.push((await preview(context, args, words)) ?? '');
  const changed = tables.some(Boolean);
  const results = changed ? foreseenResults(tables.join('\n'), await installedPackages(context.host, args)) : [];
  const msg = changed ? 'Check mode: No changes made, but would have if not in check mode' : 'Nothing to do';
  return { changes: changed ? changes : [], result: { msg, rc: 0, results: [...unmatched, ...results] } };
}

/** Gives what dnf printed. */
const runningDnf = defineProcedure(
  'dnf',
  async ({ args, words }: { args: DnfArguments; words: string[] }, host, context) => {
    const output = await runDnf(context, args, ['-y', ...words], host.run);
    requireSuccess(output);
    return output.stdout;
  },
);

async function planCommands(
  context: ModuleContext,
  args: DnfArguments,
  commands: readonly string[][],
  unmatched: readonly string[],
): Promise<Plan> {
  const changes = commands.map((words) =>
    runningDnf({ kind: 'system', summary: `dnf ${words.join(' ').replace(/\/\/[^/\s]*@/g, '//')}` }, { args, words }),
  );
  if (context.checkMode || commands.length === 0) return planPreview(context, args, commands, changes, unmatched);
  const before = new Set(await installedPackages(context.host, args));
  return {
    changes,
    async result(outcomes) {
      const downloaded =
        args.download_only && changes.some((change) => outcomes.of(change)?.includes('Transaction Summary'));
      const after = new Set(await installedPackages(context.host, args));
      const results = [
        ...[...after].filter((name) => !before.has(name)).map((name) => `Installed: ${name}`),
        ...[...before].filter((name) => !after.has(name)).map((name) => `Removed: ${name}`),
      ];
      const changed = results.length > 0 || downloaded;
      return { changed, msg: changed ? '' : 'Nothing to do', rc: 0, results: [...unmatched, ...results] };
    },
  };
}

export default defineModule({
  name: 'ansible.builtin.dnf',
  summary: 'Installs, upgrades and removes RPM packages.',
  notes: ['Also named `yum` and `dnf5`. It asks rpm first, and runs dnf only if there may be something to do.'],
  parameters: dnfParameters,
  unsupported: ['list'],
  mutuallyExclusive: [['best', 'nobest']],
  returns: { results: 'A line for each package that was installed or removed.' },
  plansTogether: true,
  returnsNoDiff: true,
  async plan(args, context) {
    const specs = commaSeparated(args.name);
    const odd = specs.find((spec) => spec.startsWith('-') || /^[^@<>=]*\s[^<>=]*$/.test(spec));
    if (odd)
      throw new ModuleFailure(`'${odd}' cannot be one package.`, {}, 'Give several as a list, or separated by commas.');
    if (fetchesUnchecked(args) && args.sslverify)
      context.warn("With 'validate_certs: false', dnf does not check the certificates of the repositories either.");
    if (specs.length > 0 || args.autoremove || !args.update_cache) {
      const asking = notThere(context, args, specs);
      const skipped = args.update_only && !removes(args) ? await asking : [];
      const due = specs.filter((spec) => !skipped.includes(spec));
      const [absent, commands] = await Promise.all([asking, chooseCommands(context, args, due)]);
      return planCommands(
        context,
        args,
        commands,
        absent.map((spec) => resultFor(args, spec)),
      );
    }
    const changes = [
      runningDnf(
        { kind: 'system', summary: 'update the package metadata' },
        { args, words: ['makecache', '--refresh'] },
      ),
    ];
    return { changes, result: { changed: false, msg: 'Cache updated', rc: 0, results: [] } };
  },
});
