import type { Observer } from '../../../host/contract.ts';
import { type CommandChange, runCommand, succeeded } from '../../changes/command.ts';
import { ModuleFailure } from '../../contract.ts';
import { ask, flags, UNTRANSLATED } from '../../system/programs.ts';
import { packagesLibrary } from '../library.ts';
import type { AptArguments } from './parameters.ts';

/** Under LC_ALL=C a package's scripts would set up what they install for ASCII, as PostgreSQL's do. */
const UNATTENDED = {
  ...UNTRANSLATED,
  LC_ALL: 'C.UTF-8',
  DEBIAN_FRONTEND: 'noninteractive',
  DEBIAN_PRIORITY: 'critical',
};

/** One run of apt-get. */
export interface Transaction {
  /** The command and its own flags. */
  readonly action: readonly string[];
  readonly packages: readonly string[];
}

/** Each command gets the parameters that Ansible gives it. `fail_on_autoremove`, for one, would fail any removal. */
function optionsFor([command]: Transaction['action'], args: AptArguments): string[] {
  if (command === 'autoclean') return [];
  const removes = command === 'remove' || command === 'autoremove';
  const installs = command === 'install' || command === 'build-dep';
  const recommends = installs && args.install_recommends !== undefined;
  return flags({
    '-o': recommends && `APT::Install-Recommends=${args.install_recommends ? 'yes' : 'no'}`,
    '--only-upgrade': installs && args.only_upgrade,
    '--auto-remove': args.autoremove,
    '--purge': removes && args.purge,
    '--no-remove': !removes && args.fail_on_autoremove,
    '--allow-unauthenticated': args.allow_unauthenticated || args.force,
    '--allow-downgrades': args.allow_downgrade || args.force,
    '--allow-change-held-packages': args.allow_change_held_packages || args.force,
    '--allow-remove-essential': args.force,
    '-t': !removes && args.default_release,
  });
}

function aptGet(args: AptArguments, { action, packages }: Transaction, ...extra: string[]): string[] {
  const settings = [
    ...args.dpkg_options
      .split(',')
      .filter(Boolean)
      .map((option) => `Dpkg::Options::=--${option.trim()}`),
    `DPkg::Lock::Timeout=${args.lock_timeout}`,
  ];
  return [
    'apt-get',
    '-q',
    '-y',
    ...extra,
    ...settings.flatMap((setting) => ['-o', setting]),
    ...optionsFor(action, args),
    ...action,
    '--',
    ...packages,
  ];
}

const summaryOf = ({ action, packages }: Transaction): string => ['apt-get', ...action, ...packages].join(' ');

/** Whether apt-get's output tells of anything done or, in a simulation, to do. */
export function didSomething(stdout: string): boolean {
  return /^(Inst|Conf|Remv|Purg|Del|Unpacking|Setting up|Removing|Purging) /m.test(stdout);
}

/** What apt-get would print. */
export async function simulate(host: Observer, args: AptArguments, transaction: Transaction): Promise<string> {
  const output = await ask(host, aptGet(args, transaction, '--simulate'));
  const unknown = /^E: (?:Unable to locate package |Package ')([^'\s]+)/m.exec(output.stderr)?.[1];
  if (unknown) throw new ModuleFailure(`No package matching '${unknown}' is available`);
  return succeeded(output, `'${summaryOf(transaction)}' failed`).stdout;
}

/** `preview` is the simulation's output, where there was one. */
export function transactionChange(args: AptArguments, transaction: Transaction, preview?: string): CommandChange {
  const summary = summaryOf(transaction);
  const argv = aptGet(args, transaction);
  const script =
    args.policy_rc_d === undefined ? argv : packagesLibrary.call('dc_apt_with_policy', args.policy_rc_d, argv);
  const steps = preview?.match(/^(Inst|Remv|Purg|Del) .*\n/gm)?.join('');
  return runCommand(summary, script, {
    kind: 'system',
    environment: UNATTENDED,
    diff: steps ? { subject: 'packages', before: '', after: steps } : undefined,
    failure: `'${summary}' failed`,
  });
}
