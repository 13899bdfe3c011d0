import { posix } from 'node:path';
import type { Command, Observer } from '../../../host/contract.ts';
import { ShellLibrary } from '../../../transport/script.ts';
import { ModuleFailure } from '../../contract.ts';
import { parsePairs } from '../facts/survey.ts';
import { ask, flags } from '../programs.ts';

export const servicesLibrary = new ShellLibrary('modules/system/services/services.sh');

type Scope = 'system' | 'user' | 'global';

export interface Unit {
  /** What to start, stop and mask. */
  readonly name: string;
  /** What to enable, and what to disable: systemctl takes no alias for either, and a path only for the first. */
  readonly enabledAs: string;
  readonly disabledAs: string;
  /** What `systemctl show` says; empty where systemd is not running. */
  readonly status: Map<string, string>;
  /** What `systemctl is-enabled` says. */
  readonly fileState: string;
  readonly isEnabled: boolean;
  readonly found: boolean;
  /** systemctl passes over requests, as it does in a chroot. */
  readonly isOffline: boolean;
  readonly complaint: string;
}

/** The states of a unit file that `systemctl enable` has nothing to add to. */
const ENABLED_STATES = ['enabled', 'static', 'generated', 'transient'];
/** In these, only its links tell. A template with enabled instances is `indirect`. */
const OPEN_STATES = ['indirect', 'alias', 'enabled-runtime'];
/** Any other path stands for the mount or the device that is there. */
const UNIT_FILE = /^\/.*\.(service|socket|target|timer|path|mount|automount|swap|slice)$/;

export function systemctl({ scope }: { readonly scope: Scope }, ...words: string[]): Command {
  if (scope !== 'user') return ['systemctl', ...flags({ '--global': scope === 'global' }), ...words];
  return servicesLibrary.call('dc_user_systemctl', words);
}

export async function inspectUnit(host: Observer, args: { readonly scope: Scope }, given: string): Promise<Unit> {
  if (/[*?[]/.test(given)) throw new ModuleFailure(`A unit name cannot be a pattern: ${given}. Loop over the units.`);
  const isFile = UNIT_FILE.test(given);
  const name = isFile ? posix.basename(given) : given;
  const listing = async (unit: string): Promise<string[]> =>
    (await ask(host, systemctl(args, 'is-enabled', '-l', '--', unit))).stdout.trim().split('\n');
  const [shown, listed, file] = await Promise.all([
    ask(host, systemctl(args, 'show', '--', name)),
    listing(name),
    isFile ? host.observe(given, { follow: true, literal: true }) : undefined,
  ]);
  const status = parsePairs(shown.status === 0 && args.scope !== 'global' ? shown.stdout.split('\n') : [], '=');
  const id = status.get('Id') ?? name;
  const main = (listed[0] === 'alias' || (listed[0] === 'indirect' && !id.startsWith(name))) && id !== name ? id : name;
  const [fileState = '', ...links] = main === name ? listed : await listing(main);
  const isKnown = (status.get('LoadState') ?? (fileState || 'not-found')) !== 'not-found';
  return {
    name,
    enabledAs: isFile ? given : main,
    disabledAs: main,
    status,
    fileState,
    isEnabled: ENABLED_STATES.includes(fileState) || (OPEN_STATES.includes(fileState) && links.length > 0),
    found: isKnown || file?.facts !== undefined,
    isOffline: /ignoring (command|request)/i.test(shown.stdout + shown.stderr),
    complaint: shown.stderr.trim(),
  };
}
