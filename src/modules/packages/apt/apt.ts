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
  requireOffered,
  specOf,
  toInstall,
  toRemove,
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
  if (packages.length === 0) return args.autoremove ? { action: ['autoremove'], packages } : undefined;
  if (state === 'build-dep') return { action: ['build-dep'], packages };
  return state === 'latest' && !hasWildcard(wanted) ? { action: ['install'], packages } : undefined;
}

async function chooseTransactions(
  host: Observer,
  args: AptArguments,
  wanted: readonly Wanted[],
): Promise<Transaction[]> {
  const whole = wholeTransaction(args, wanted);
  const cleaning = args.autoclean ? [{ action: ['autoclean'], packages: [] }] : [];
  if (whole || wanted.length === 0) return [...(whole ? [whole] : []), ...cleaning];
  const removing = args.state === 'absent';
  const packages = (await (removing ? toRemove : toInstall)(host, args, wanted)).map(specOf);
  return [...(packages.length > 0 ? [{ action: [removing ? 'remove' : 'install'], packages }] : []), ...cleaning];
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
      const preview = foreseeable ? await simulate(host, args, transaction) : undefined;
      return preview === undefined || didSomething(preview) ? [transactionChange(args, transaction, preview)] : [];
    }),
  );
  return planned.flat();
}

function isStale(args: AptArguments, age: CacheAge): boolean {
  return Boolean(args.update_cache || args.cache_valid_time) && age.seconds >= args.cache_valid_time;
}

async function planPackages(args: AptArguments, context: ModuleContext): Promise<Plan> {
  const { host, checkMode } = context;
  const wanted = parseWanted(args.name ?? []);
  const installing = ['present', 'latest'].includes(args.state) && args.upgrade === 'no';
  const mayUpdate = Boolean(args.update_cache || args.cache_valid_time) && !checkMode;
  const choosing = chooseTransactions(host, args, wanted);
  const [age, automatic, transactions, foreseen] = await Promise.all([
    readCacheAge(host),
    installing && wanted.length > 0 ? markedAutomatic(host, wanted) : [],
    choosing,
    mayUpdate ? undefined : choosing.then((chosen) => planTransactions(host, args, chosen, true)),
  ]);
  const updating = isStale(args, age);
  const runs = foreseen ?? (await planTransactions(host, args, transactions, !updating));
  const bounded = installing && runs.length > 0 && wanted.some(({ atLeast }) => atLeast);
  const preparations: Change[] = [
    ...(args.clean ? [programChange({ summary: 'delete downloaded packages', argv: ['apt-get', 'clean'] })] : []),
    ...(updating ? [cacheUpdate(args, args.lock_timeout)] : []),
  ];
  const marking = programChange({ summary: 'mark packages as wanted', argv: ['apt-mark', 'manual', ...automatic] });
  const alone = args.name === undefined && transactions.length === 0;
  const isForPackages = args.state !== 'absent' && wanted.length > 0 && !wanted.some(({ name }) => name === '*');
  const tellsOfCache = isForPackages || (wanted.length === 0 && transactions.length === 0 && (updating || !args.clean));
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
  async plan(args, context) {
    if (args.deb === undefined) return planPackages(args, context);
    const [{ planDebFiles }, age] = await Promise.all([import('./deb-files.ts'), readCacheAge(context.host)]);
    const installing = { ...args, only_upgrade: false };
    return planDebFiles(
      context,
      installing,
      args.deb,
      isStale(args, age) ? [cacheUpdate(args, args.lock_timeout)] : [],
    );
  },
});
