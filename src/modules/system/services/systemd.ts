import type { Command, Observer } from '../../../host/contract.ts';
import { ShellLibrary } from '../../../transport/script.ts';
import type { Change } from '../../changes/executors.ts';
import { type Arguments, defineModule, ModuleFailure, type Parameters, type Plan } from '../../contract.ts';
import { parsePairs } from '../facts/survey.ts';
import { ask, flags, programChange } from '../programs.ts';

export const servicesLibrary = new ShellLibrary('modules/system/services/services.sh');

export const systemdParameters = {
  name: { type: 'str', aliases: ['service', 'unit'], description: 'The unit. `.service` is implied.' },
  state: {
    type: 'str',
    choices: ['reloaded', 'restarted', 'started', 'stopped'],
    description: '`restarted` and `reloaded` always act, and start a unit that is not running.',
  },
  enabled: { type: 'bool', description: 'Whether it starts at boot.' },
  masked: { type: 'bool', description: 'Whether it is masked, which makes it impossible to start.' },
  force: { type: 'bool', description: 'Replace links that are in the way.' },
  daemon_reload: { type: 'bool', default: false, aliases: ['daemon-reload'], description: 'Reload systemd first.' },
  daemon_reexec: { type: 'bool', default: false, aliases: ['daemon-reexec'], description: 'Re-execute systemd first.' },
  scope: {
    type: 'str',
    default: 'system',
    choices: ['system', 'user', 'global'],
    description: 'Which manager to ask.',
  },
  no_block: { type: 'bool', default: false, description: 'Do not wait for the job to finish.' },
} as const satisfies Parameters;

export type SystemdArguments = Arguments<typeof systemdParameters>;

interface Unit {
  /** What `systemctl show` says; empty where systemd is not running. */
  readonly status: Map<string, string>;
  /** What `systemctl is-enabled` says. */
  readonly fileState: string;
  readonly found: boolean;
  readonly complaint: string;
}

/** The states of a unit file that `systemctl enable` has nothing to add to. */
const ENABLED_STATES = ['enabled', 'static', 'generated', 'transient'];
const RUNNING_STATES = ['active', 'activating'];

function systemctl({ scope }: SystemdArguments, ...words: string[]): Command {
  if (scope !== 'user') return ['systemctl', ...flags({ '--global': scope === 'global' }), ...words];
  return servicesLibrary.call('dc_user_systemctl', words);
}

export async function inspectUnit(host: Observer, args: SystemdArguments, name: string): Promise<Unit> {
  if (/[*?[]/.test(name)) throw new ModuleFailure(`A unit name cannot be a pattern: ${name}. Loop over the units.`);
  const [shown, listed] = await Promise.all([
    ask(host, systemctl(args, 'show', '--', name)),
    ask(host, systemctl(args, 'is-enabled', '-l', '--', name)),
  ]);
  const status = parsePairs(shown.status === 0 && args.scope !== 'global' ? shown.stdout.split('\n') : [], '=');
  const fileState = listed.stdout.split('\n')[0] ?? '';
  const found = (status.get('LoadState') ?? (fileState || 'not-found')) !== 'not-found';
  return { status, fileState, found, complaint: shown.stderr.trim() };
}

function requireUsable(unit: Unit, { name, state, enabled }: SystemdArguments): void {
  if (state === undefined && enabled === undefined) return;
  if (unit.status.size === 0 && (state !== undefined || !unit.found)) {
    throw new ModuleFailure(`systemd cannot tell the state of ${name}: ${unit.complaint}`);
  }
  if (!unit.found) throw new ModuleFailure(`Could not find the requested service ${name}: host`);
}

function stateAction({ state }: SystemdArguments, activeState: string): string | undefined {
  const running = RUNNING_STATES.includes(activeState);
  if (state === 'stopped') return running || ['deactivating', 'reloading'].includes(activeState) ? 'stop' : undefined;
  if (state === undefined) return undefined;
  return running ? { started: undefined, restarted: 'restart', reloaded: 'reload' }[state] : 'start';
}

function unitChanges(args: SystemdArguments, name: string, unit: Unit): Change[] {
  const options = flags({ '--no-block': args.no_block, '--force': args.force });
  const step = (action: string, before: string, after: string): Change =>
    programChange({
      summary: `${action} service ${name}`,
      argv: systemctl(args, ...options, action, '--', name),
      states: { subject: name, before, after },
    });
  const changes: Change[] = [];
  if (args.masked !== undefined && args.masked !== (unit.fileState === 'masked')) {
    changes.push(args.masked ? step('mask', unit.fileState, 'masked') : step('unmask', 'masked', 'unmasked'));
  }
  if (args.enabled !== undefined && args.enabled !== ENABLED_STATES.includes(unit.fileState)) {
    const action = args.enabled ? 'enable' : 'disable';
    changes.push(step(action, unit.fileState, `${action}d`));
  }
  const activeState = unit.status.get('ActiveState') ?? 'inactive';
  const action = stateAction(args, activeState);
  if (action) changes.push(step(action, activeState, args.state ?? ''));
  return changes;
}

function managerChanges(args: SystemdArguments): Change[] {
  const actions = flags({ 'daemon-reload': args.daemon_reload, 'daemon-reexec': args.daemon_reexec });
  return actions.map((action) => programChange({ summary: `run ${action}`, argv: systemctl(args, action) }));
}

export function planUnit(host: Observer, args: SystemdArguments, name: string, unit: Unit): Plan {
  const reloads = managerChanges(args);
  const planOn = (known: Unit): Plan => {
    const changes = unitChanges(args, name, known);
    const state = args.state && (args.state === 'stopped' ? 'stopped' : 'started');
    return {
      changes,
      result: { changed: changes.length > 0, name, status: known.status, enabled: args.enabled, state },
    };
  };
  if (unit.found || reloads.length === 0) {
    requireUsable(unit, args);
    const plan = planOn(unit);
    return { ...plan, changes: [...reloads, ...(plan.changes ?? [])] };
  }
  // A reload may bring the unit into being, so one that is missing is looked for again afterwards.
  return {
    changes: reloads,
    async next({ applied }) {
      if (!applied) return planOn(unit);
      const reloaded = await inspectUnit(host, args, name);
      requireUsable(reloaded, args);
      return planOn(reloaded);
    },
  };
}

export default defineModule({
  name: 'ansible.builtin.systemd_service',
  summary: 'Starts, stops, enables and masks systemd units.',
  notes: ['Reloading systemd does not count as a change.'],
  parameters: systemdParameters,
  returns: { status: 'The properties that `systemctl show` gave before the task acted.' },
  requiredOneOf: [['state', 'enabled', 'masked', 'daemon_reload', 'daemon_reexec']],
  plansTogether: true,
  async plan(args, { host }) {
    if (args.name !== undefined) return planUnit(host, args, args.name, await inspectUnit(host, args, args.name));
    const needy = (['state', 'enabled', 'masked'] as const).find((parameter) => args[parameter] !== undefined);
    if (needy) throw new ModuleFailure(`missing parameter(s) required by '${needy}': name`);
    return { changes: managerChanges(args), result: { changed: false, name: null, status: {} } };
  },
});
