import type { Observer } from '../../../host/contract.ts';
import type { PlainObject } from '../../../values/plain.ts';
import type { CommandChange } from '../../changes/command.ts';
import type { Change } from '../../changes/executors.ts';
import { defineModule, type ModuleContext, ModuleFailure, type Outcomes, type Plan } from '../../contract.ts';
import { programChange } from '../../system/programs.ts';
import { didSomething, simulate, type Transaction, transactionChange } from './apt-get.ts';
import { type CacheAge, cacheUpdate, readCacheAge } from './cache.ts';
import { type AptArguments, aptParameters } from './parameters.ts';
import {
  hasWildcard,
  markedAutomatic,
  parseWanted,
  requireMatches,
  requireOffered,
  specOf,
  toInstall,
  toRemove,
  unrecorded,
  type Wanted,
} from './selection.ts';

/** The transaction that needs no look at what is installed, if the task is for one. */
function wholeTransaction(args: AptArguments, wanted: readonly Wanted[]): Transaction | undefined {
  const { state, upgrade } = args;
  const everything = state === 'latest' && wanted.some(({ name }) => name === '*');
  if (everything && wanted.length > 1)
    throw new ModuleFailure('unable to install additional packages when upgrading all installed packages');
  if (upgrade === 'dist' || upgrade === 'full') return { action: ['dist-upgrade'], packages: [] };
  if (upgrade !== 'no' || everything) return { action: ['upgrade', '--with-new-pkgs'], packages: [] };
  const packages = wanted.map(specOf);
  if (state === 'fixed') return { action: ['install', '--fix-broken'], packages };
  const chore = (['autoclean', 'autoremove'] as const).find((name) => args[name]);
  if (packages.length === 0) return chore && { action: [chore], packages };
  if (state === 'build-dep') return { action: ['build-dep'], packages };
  const isPlain = !hasWildcard(wanted) && wanted.every(({ exactly }) => exactly === undefined);
  return state === 'latest' && isPlain ? { action: ['install'], packages } : undefined;
}

async function chooseTransactions(
  context: ModuleContext,
  args: AptArguments,
  wanted: readonly Wanted[],
): Promise<Transaction[]> {
  const whole = wholeTransaction(args, wanted);
  if (whole || wanted.length === 0) return whole ? [whole] : [];
  const removing = args.state === 'absent';
  const packages = (await (removing ? toRemove(context, args, wanted) : toInstall(context.host, args, wanted))).map(
    specOf,
  );
  return packages.length > 0 ? [{ action: [removing ? 'remove' : 'install'], packages }] : [];
}

/** `autoremove` goes along with an installation, and is no reason for one. */
function isDue({ action }: Transaction, preview: string): boolean {
  return action.join() === 'install' ? /^(Inst|Conf) /m.test(preview) : didSomething(preview);
}

/** apt-get refuses these two parameters together even when it has nothing to install. */
async function isMetAlready(host: Observer, args: AptArguments, transaction: Transaction): Promise<boolean> {
  if (!args.autoremove || !args.fail_on_autoremove || transaction.action.join() !== 'install') return false;
  return !isDue(transaction, await simulate(host, { ...args, autoremove: false }, transaction));
}

/** Of these, a task without packages does only the first that it asks for. */
const CHORES = ['clean', 'update_cache', 'autoclean', 'autoremove'] as const;

/** Without what Ansible would leave undone, so that no package goes that would stay there. */
function asAnsibleTakes(args: AptArguments, warn: ModuleContext['warn']): AptArguments {
  const hasPackages = Boolean(args.name?.length || args.deb) || args.upgrade !== 'no';
  const asked = CHORES.filter((name) => args[name] || (name === 'update_cache' && args.cache_valid_time));
  const undone = hasPackages ? asked.filter((name) => name === 'autoclean') : asked.slice(1);
  for (const name of undone)
    warn(`'${name}' has no effect beside this task's other work, as in Ansible. Give it a task of its own.`);
  const validity = undone.includes('update_cache') && { cache_valid_time: 0 };
  return { ...args, ...validity, ...Object.fromEntries(undone.map((name) => [name, false])) };
}

/** With lists that are about to be updated, a simulation could say nothing true. */
async function planTransactions(
  host: Observer,
  args: AptArguments,
  transactions: readonly Transaction[],
  foreseeable: boolean,
): Promise<CommandChange[]> {
  const planned = await Promise.all(
    transactions.map(async (transaction) => {
      if (foreseeable && (await isMetAlready(host, args, transaction))) return [];
      const preview = foreseeable ? await simulate(host, args, transaction) : undefined;
      return preview === undefined || isDue(transaction, preview)
        ? [transactionChange(args, transaction, preview)]
        : [];
    }),
  );
  return planned.flat();
}

/** Refuses a name that leads to no work, because apt has never heard of it. */
async function requireKnown(host: Observer, args: AptArguments, wanted: readonly Wanted[]): Promise<void> {
  if (args.state === 'absent') return requireMatches(host, wanted);
  const packages = args.only_upgrade && wanted.length > 0 ? await unrecorded(host, wanted) : [];
  if (packages.length > 0) await simulate(host, args, { action: ['install'], packages });
}

function isStale(args: AptArguments, age: CacheAge): boolean {
  return Boolean(args.update_cache || args.cache_valid_time) && age.seconds >= args.cache_valid_time;
}

async function planPackages(args: AptArguments, context: ModuleContext): Promise<Plan> {
  const { host, checkMode } = context;
  const wanted = parseWanted(args.name ?? []);
  const installing = ['present', 'latest'].includes(args.state) && args.upgrade === 'no';
  const asksForLists = Boolean(args.update_cache || args.cache_valid_time);
  const mayUpdate = asksForLists && !checkMode;
  const choosing = chooseTransactions(context, args, wanted);
  const [age, automatic, transactions, foreseen] = await Promise.all([
    readCacheAge(host),
    installing && wanted.length > 0 ? markedAutomatic(host, wanted) : [],
    choosing,
    mayUpdate ? undefined : choosing.then((chosen) => planTransactions(host, args, chosen, true)),
    asksForLists || requireKnown(host, args, wanted),
  ]);
  const updating = isStale(args, age);
  let runs = foreseen ?? (await planTransactions(host, args, transactions, !updating));
  const bounded = installing && runs.length > 0 && wanted.some(({ atLeast }) => atLeast);
  const preparations: Change[] = [
    ...(args.clean ? [programChange({ summary: 'delete downloaded packages', argv: ['apt-get', 'clean'] })] : []),
    ...(updating ? [cacheUpdate(args, args.lock_timeout)] : []),
  ];
  const marking = programChange({ summary: 'mark packages as wanted', argv: ['apt-mark', 'manual', ...automatic] });
  const alone = wanted.length === 0 && transactions.length === 0;
  const isForPackages = args.state !== 'absent' && wanted.length > 0 && !wanted.some(({ name }) => name === '*');
  const tellsOfCache = isForPackages || (alone && !args.clean && (args.state !== 'absent' || asksForLists));
  const result = async (outcomes: Outcomes): Promise<PlainObject> => {
    const now = updating && outcomes.applied ? await readCacheAge(host) : age;
    const cache_updated = updating && (!outcomes.applied || now.stamp !== age.stamp);
    const outputs = runs.map((run) => outcomes.of(run));
    const worked = outputs.some((output) => !output || didSomething(output.stdout));
    const said = (stream: 'stdout' | 'stderr'): string | undefined =>
      runs[0] && outputs.map((output) => output?.[stream] ?? '').join('');
    const changed = worked || (alone && (cache_updated || args.clean));
    const cache = tellsOfCache ? { cache_updated, cache_update_time: now.updatedAt } : {};
    return { changed, ...cache, stdout: said('stdout'), stderr: said('stderr') };
  };
  return {
    changes: preparations,
    async next({ applied }) {
      if (bounded && applied) await requireOffered(host, wanted);
      if (asksForLists && (applied || !updating)) await requireKnown(host, args, wanted);
      if (updating && applied && installing && args.autoremove) {
        const due = await planTransactions(host, args, transactions, true);
        if (due.length === 0) runs = [];
      }
      return { changes: [...runs, ...(automatic.length > 0 ? [marking] : [])], result };
    },
  };
}

export default defineModule({
  name: 'ansible.builtin.apt',
  summary: 'Installs, upgrades and removes Debian packages.',
  notes: ['It drives apt-get and dpkg, so the host needs neither python3-apt nor aptitude.'],
  parameters: aptParameters,
  mutuallyExclusive: [['deb', 'name', 'upgrade']],
  returns: {
    cache_updated: 'Whether the package lists were updated.',
    cache_update_time: 'When they last were.',
    stdout: 'What apt-get printed, if it ran.',
  },
  plansTogether: true,
  async plan(given, context) {
    const args = asAnsibleTakes(given, context.warn);
    if (args.deb === undefined) return planPackages(args, context);
    const [{ planDebFiles }, age] = await Promise.all([import('./deb-files.ts'), readCacheAge(context.host)]);
    const installing = { ...args, only_upgrade: false, autoremove: false };
    return planDebFiles(
      context,
      installing,
      args.deb,
      isStale(args, age) ? [cacheUpdate(args, args.lock_timeout)] : [],
    );
  },
});
