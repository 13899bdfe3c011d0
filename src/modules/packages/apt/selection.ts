import { globToRegExp } from '../../../controller/glob.ts';
import type { Observer } from '../../../host/contract.ts';
import { type ModuleContext, ModuleFailure } from '../../contract.ts';
import { ask } from '../../system/programs.ts';
import { packagesLibrary } from '../library.ts';
import { type DebianPackage, findPackage, isUnpacked, listPackages } from './dpkg.ts';
import type { AptArguments } from './parameters.ts';

export interface Wanted {
  readonly name: string;
  /** A pattern for the version. */
  readonly exactly?: string;
  readonly atLeast?: string;
}

const WILDCARD = /[*?[]/;

export function parseWanted(specs: readonly string[]): Wanted[] {
  return specs
    .flatMap((spec) => spec.split(','))
    .map((spec) => spec.trim())
    .filter(Boolean)
    .map((spec) => {
      // apt-get would take a final minus for "remove", and other marks for patterns of its own.
      const [, name, operator, version] =
        /^([\w*?[][\w*?[\]!.+:/-]*?)(?<!-)(?:\s*(>?=)\s*([^\s=]+))?$/.exec(spec) ?? [];
      if (!name) throw new ModuleFailure(`invalid package spec: ${spec}`);
      return {
        name,
        exactly: operator === '=' ? version : undefined,
        atLeast: operator === '>=' ? version : undefined,
      };
    });
}

export function hasWildcard(wanted: readonly Wanted[]): boolean {
  return wanted.some(({ name }) => WILDCARD.test(name));
}

function expand(wanted: Wanted, names: readonly string[]): Wanted[] {
  if (!WILDCARD.test(wanted.name)) return [wanted];
  const pattern = globToRegExp(wanted.name);
  return names.filter((name) => pattern.test(name)).map((name) => ({ ...wanted, name }));
}

const hasVersion = ({ exactly }: Wanted, found: DebianPackage | undefined): boolean =>
  exactly === undefined || globToRegExp(exactly).test(found?.version ?? '');

export const specOf = ({ name, exactly }: Wanted): string => (exactly ? `${name}=${exactly}` : name);

async function isRecentEnough(host: Observer, { name, atLeast }: Wanted): Promise<boolean> {
  if (atLeast === undefined) return true;
  return (await host.query(packagesLibrary.call('dc_apt_has_at_least', name, atLeast))).status === 0;
}

/** Refuses a `>=` that the version on offer does not meet, since apt-get cannot be told of it. */
export async function requireOffered(host: Observer, wanted: readonly Wanted[]): Promise<void> {
  const check = async ({ name, atLeast }: Wanted): Promise<void> => {
    if (atLeast === undefined) return;
    const offered = packagesLibrary.call('dc_apt_offers_at_least', name, atLeast);
    if ((await host.query(offered)).status !== 0)
      throw new ModuleFailure(`no available installation candidate for ${name}>=${atLeast}`);
  };
  await Promise.all(wanted.map(check));
}

/** Refuses a pattern that fits no package that apt knows of. */
export async function requireMatches(host: Observer, wanted: readonly Wanted[]): Promise<void> {
  if (!hasWildcard(wanted)) return;
  const [packages, { stdout }] = await Promise.all([listPackages(host), ask(host, ['apt-cache', 'pkgnames'])]);
  const names = [
    ...packages.flatMap(({ name, architecture }) => [name, `${name}:${architecture}`]),
    ...stdout.split('\n'),
  ];
  const unmatched = wanted.find((one) => expand(one, names).length === 0);
  if (unmatched) throw new ModuleFailure(`No package(s) matching '${unmatched.name}' available`);
}

/** The plain names that dpkg has no record of. */
export async function unrecorded(host: Observer, wanted: readonly Wanted[]): Promise<string[]> {
  const packages = await listPackages(host);
  return wanted.map(({ name }) => name).filter((name) => !WILDCARD.test(name) && !findPackage(packages, name));
}

/** Those of the wanted packages that apt-get has to look at. */
export async function toInstall(host: Observer, args: AptArguments, wanted: readonly Wanted[]): Promise<Wanted[]> {
  const [packages, offered, recent] = await Promise.all([
    listPackages(host),
    hasWildcard(wanted) ? ask(host, ['apt-cache', 'pkgnames']) : undefined,
    Promise.all(wanted.map((one) => isRecentEnough(host, one))),
  ]);
  const due = wanted.flatMap((given, index) => {
    const matches = expand(given, offered?.stdout.split('\n') ?? []);
    // With lists that are yet to be updated, apt-get itself expands the pattern, or complains.
    return (matches.length > 0 ? matches : [given]).filter((one) => {
      const found = findPackage(packages, one.name.replace(/\/.*/, ''));
      if (found?.status !== 'installed') return isUnpacked(found) || !args.only_upgrade;
      const mayRise = args.state === 'latest' && one.exactly !== found.version;
      return mayRise || !hasVersion(one, found) || !recent[index];
    });
  });
  // Of several wishes for one package the last counts, unless what is installed may meet it already.
  const chosen = new Map<string, Wanted>();
  for (const one of due) {
    const found = findPackage(packages, one.name);
    const mayBeMet = found?.status === 'installed' && hasVersion(one, found) && one.atLeast === undefined;
    if (!mayBeMet || !chosen.has(one.name)) chosen.set(one.name, one);
  }
  return [...chosen.values()];
}

export async function toRemove(
  { host, warn }: ModuleContext,
  args: AptArguments,
  wanted: readonly Wanted[],
): Promise<Wanted[]> {
  const [packages, recent] = await Promise.all([
    listPackages(host),
    Promise.all(wanted.map((one) => isRecentEnough(host, one))),
  ]);
  const names = packages.map(({ name, architecture, foreign }) => (foreign ? `${name}:${architecture}` : name));
  return wanted
    .filter((_, index) => recent[index])
    .flatMap((given) => expand(given, names))
    .flatMap((one) => {
      const found = findPackage(packages, one.name);
      const there = isUnpacked(found) || (args.purge && found?.status === 'config-files');
      if (there && one.atLeast)
        throw new ModuleFailure(`${one.name}>=${one.atLeast} cannot be removed.`, { rc: 100 }, 'Name it without `>=`.');
      if (there && args.purge && !hasVersion(one, found))
        warn(`${one.name} stays, as its version is ${found?.version}. Ansible would purge it all the same.`);
      return there && hasVersion(one, found) ? [{ name: one.name }] : [];
    });
}

/** Those that came as dependencies, and that `autoremove` could therefore take away. */
export async function markedAutomatic(host: Observer, wanted: readonly Wanted[]): Promise<string[]> {
  const { stdout } = await ask(host, ['cat', '/var/lib/apt/extended_states']);
  const automatic: string[] = stdout.match(/(?<=^Package: ).*(?=\n(?:Architecture: .*\n)?Auto-Installed: 1)/gm) ?? [];
  // With `latest`, a lone star stands for an upgrade, which leaves the marks alone.
  const named = wanted.filter(({ name }) => name !== '*').flatMap((one) => expand(one, automatic));
  return named.map(({ name }) => name).filter((name) => automatic.includes(name));
}
