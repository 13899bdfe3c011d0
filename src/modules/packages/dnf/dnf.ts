import type { CommandOutput } from '../../../host/contract.ts';
import { defineProcedure } from '../../changes/opaque.ts';
import { defineModule, type ModuleContext, ModuleFailure, type Plan } from '../../contract.ts';
import {
  commaSeparated,
  fetchesUnchecked,
  foreseenResults,
  hasWork,
  installedPackages,
  lacksRepositories,
  preview,
  requireSuccess,
  runDnf,
  unavailable,
} from './dnf-command.ts';
import { type DnfArguments, dnfParameters } from './parameters.ts';
import { chooseTransactions, type Transactions } from './transactions.ts';

const runningDnf = defineProcedure(
  'dnf',
  async ({ args, words }: { args: DnfArguments; words: string[] }, host, context) => {
    const output = await runDnf(context, args, ['-y', ...words], host.run);
    requireSuccess(args, words, output);
    return output;
  },
);

async function planTransactions(
  context: ModuleContext,
  args: DnfArguments,
  { commands, remarks }: Transactions,
): Promise<Plan> {
  const { host } = context;
  const changes = commands.map((words) =>
    runningDnf({ kind: 'system', summary: `dnf ${words.join(' ').replace(/\/\/[^/\s]*@/g, '//')}` }, { args, words }),
  );
  const resultOf = (outputs: readonly CommandOutput[], moved: readonly string[], changed: boolean, msg: string) => {
    if (outputs.some(lacksRepositories)) context.warn('No repository is enabled, so nothing is installed or upgraded.');
    const skipped = commands.flatMap((words, at) =>
      words[0] === 'install' && outputs[at] ? unavailable(words, outputs[at]) : [],
    );
    return { changed, msg: changed ? msg : 'Nothing to do', rc: 0, results: [...remarks, ...skipped, ...moved] };
  };
  if (context.checkMode || commands.length === 0) {
    const outputs: CommandOutput[] = [];
    for (const words of commands) outputs.push(await preview(context, args, words));
    const changed = outputs.some(hasWork);
    const moved = changed ? foreseenResults(args, outputs, await installedPackages(host, args)) : [];
    const msg = 'Check mode: No changes made, but would have if not in check mode';
    return { changes: changed ? changes : [], result: resultOf(outputs, moved, changed, msg) };
  }
  const before = await installedPackages(host, args);
  return {
    changes,
    async result(outcomes) {
      const outputs = changes.flatMap((change) => outcomes.of(change) ?? []);
      if (args.download_only)
        return resultOf(outputs, foreseenResults(args, outputs, before), outputs.some(hasWork), '');
      const [was, is] = [new Set(before), new Set(await installedPackages(host, args))];
      const moved = [
        ...[...is].filter((name) => !was.has(name)).map((name) => `Installed: ${name}`),
        ...[...was].filter((name) => !is.has(name)).map((name) => `Removed: ${name}`),
      ];
      return resultOf(outputs, moved, moved.length > 0, '');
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
    if (args.autoremove && (args.state ?? 'absent') !== 'absent')
      throw new ModuleFailure('Autoremove should be used alone or with state=absent');
    if (specs.length > 0 || !args.update_cache)
      return planTransactions(context, args, await chooseTransactions(context, args, specs));
    if (args.autoremove)
      context.warn("'autoremove' has no effect beside 'update_cache' alone, as in Ansible. Give it a task of its own.");
    const changes = [
      runningDnf(
        { kind: 'system', summary: 'update the package metadata' },
        { args, words: ['makecache', '--refresh'] },
      ),
    ];
    return { changes, result: { changed: false, msg: 'Cache updated', rc: 0, results: [] } };
  },
});
