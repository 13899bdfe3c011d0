import type { CommandOutput, Observer } from '../../../host/contract.ts';
import { succeeded } from '../../changes/command.ts';
import { type ModuleContext, ModuleFailure } from '../../contract.ts';
import { poll } from '../../network/polling.ts';
import { ask, flags, UNTRANSLATED } from '../../system/programs.ts';
import { packagesLibrary } from '../library.ts';
import type { DnfArguments } from './parameters.ts';

const PROGRAMS = { auto: 'dnf yum', dnf: 'dnf', dnf4: 'dnf4 dnf-3 dnf', dnf5: 'dnf5', yum: 'yum', yum4: 'yum' };
const LOCKED = 200;

export const commaSeparated = (items: readonly string[]): string[] =>
  items
    .flatMap((item) => item.split(','))
    .map((item) => item.trim())
    .filter(Boolean);

/** `validate_certs` is about packages that are named by their address, and not about repositories. */
export function fetchesUnchecked({ validate_certs, name }: DnfArguments): boolean {
  return !validate_certs && name.some((spec) => spec.includes('https://'));
}

function options(args: DnfArguments): string[] {
  const each = (option: string, items: readonly string[]): string[] =>
    commaSeparated(items).map((item) => `--${option}=${item}`);
  const best = args.best ?? (args.nobest === undefined ? undefined : !args.nobest);
  const unchecked = !args.sslverify || fetchesUnchecked(args);
  const settings = {
    best,
    exit_on_lock: true,
    install_weak_deps: args.install_weak_deps,
    clean_requirements_on_remove: args.autoremove,
    localpkg_gpgcheck: !args.disable_gpg_check,
    strict: args.skip_broken ? false : undefined,
    sslverify: unchecked ? false : undefined,
    '*.sslverify': args.sslverify ? undefined : false,
  };
  return [
    ...Object.entries(settings).flatMap(([name, value]) =>
      value === undefined ? [] : [`--setopt=${name}=${Number(value)}`],
    ),
    ...each('disablerepo', args.disablerepo),
    ...each('enablerepo', args.enablerepo),
    ...each('disableplugin', args.disable_plugin),
    ...each('enableplugin', args.enable_plugin),
    ...each('exclude', args.exclude),
    ...flags({
      '--config': args.conf_file,
      '--installroot': args.installroot !== '/' && args.installroot,
      '--releasever': args.releasever,
      '--disableexcludes': args.disable_excludes,
      '--nogpgcheck': args.disable_gpg_check,
      '--cacheonly': args.cacheonly,
    }),
  ];
}

/** Runs dnf, waiting for its lock. The status is for the caller to judge. */
export async function runDnf(
  context: ModuleContext,
  args: DnfArguments,
  words: readonly string[],
  run: Observer['probe'],
): Promise<CommandOutput> {
  const script = packagesLibrary.call('dc_exec_first', PROGRAMS[args.use_backend], options(args), words);
  const polling = { subject: 'the lock of dnf', timeoutSeconds: args.lock_timeout, intervalSeconds: 1 };
  const output = await poll(context, polling, async () => {
    const attempt = await run(script, { environment: UNTRANSLATED });
    return attempt.status === LOCKED ? undefined : attempt;
  });
  if (!output) throw new ModuleFailure(`Another dnf has held its lock for over ${args.lock_timeout} s.`);
  return output;
}

export async function usesDnf5(host: Observer, { use_backend }: DnfArguments): Promise<boolean> {
  return (await host.query(packagesLibrary.call('dc_is_dnf5', PROGRAMS[use_backend]))).status === 0;
}

/** The names that dnf found nothing for, in Ansible's words. */
export function unavailable([, ...words]: readonly string[], output: CommandOutput): string[] {
  const names = lacksRepositories(output)
    ? words.filter((word) => !/^[-/]/.test(word))
    : (output.stdout + output.stderr).match(/(?<=^(?:No match|All matches were filtered .*) for argument: ).*/gm);
  return (names ?? []).map((name) => `No package ${name} available.`);
}

export const hasWork = ({ stdout }: CommandOutput): boolean =>
  stdout.includes('Transaction Summary') && !/^Nothing to do/m.test(stdout);

export const lacksRepositories = ({ stderr }: CommandOutput): boolean => stderr.includes('no enabled repositories');

export function requireSuccess(args: DnfArguments, [command = '']: readonly string[], output: CommandOutput): void {
  // As in Ansible, without a repository there is nothing to upgrade to, and all else can be skipped.
  const mayFindNothing = command.startsWith('upgrade') || (command === 'install' && args.skip_broken);
  if (output.status === 0 || (mayFindNothing && lacksRepositories(output))) return;
  const failures = unavailable([], output);
  const message =
    failures.length > 0 ? 'Failed to install some of the specified packages' : `dnf failed: ${output.stderr.trim()}`;
  throw new ModuleFailure(message, { rc: 1, results: [], failures }, failures.join(' ') || undefined);
}

/** What dnf prints before it asks whether to go on. */
export async function preview(
  context: ModuleContext,
  args: DnfArguments,
  words: readonly string[],
): Promise<CommandOutput> {
  const output = await runDnf(context, args, ['--assumeno', ...words], context.host.probe);
  if (!/Operation aborted/.test(output.stderr + output.stdout)) requireSuccess(args, words, output);
  return output;
}

/** Every installed package, as `name-version-release.arch`. */
export async function installedPackages(host: Observer, { installroot }: DnfArguments): Promise<string[]> {
  const output = await ask(host, [
    'rpm',
    '--root',
    installroot,
    '-qa',
    '--qf',
    '%{NAME}-%{VERSION}-%{RELEASE}.%{ARCH}\\n',
  ]);
  return succeeded(output, 'The RPM packages could not be listed')
    .stdout.split('\n')
    .filter((line) => line && !line.startsWith('gpg-pubkey-'));
}

/** Ansible's `results`, from the tables of what dnf would do. */
export function foreseenResults(
  args: DnfArguments,
  outputs: readonly CommandOutput[],
  installed: readonly string[],
): string[] {
  const tables = outputs.map(({ stdout }) => stdout).join('\n');
  const arrived = args.download_only ? 'Downloaded' : 'Installed';
  const results = [...tables.matchAll(/^(Install|Upgrad|Downgrad|Remov)ing.*:\n((?: .*\n)+)/gm)].flatMap(
    ([, verb, rows = '']) =>
      [...rows.matchAll(/^ (\S+)\s+(\S+)\s+(?:\d+:)?(\S+-\S+)\s/gm)].flatMap(([, name = '', arch, version]) => {
        if (verb === 'Remov') return [`Removed: ${name}-${version}.${arch}`];
        const replaced =
          verb === 'Install' ? [] : installed.filter((each) => each.replace(/(-[^-]+){2}$/, '') === name);
        return [`${arrived}: ${name}-${version}.${arch}`, ...replaced.map((each) => `Removed: ${each}`)];
      }),
  );
  return [...new Set(results)];
}
