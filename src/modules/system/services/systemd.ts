import type { Change } from '../../changes/executors.ts';
import {
  type Arguments,
  defineModule,
  type ModuleContext,
  ModuleFailure,
  type Parameters,
  type Plan,
} from '../../contract.ts';
import { flags, programChange } from '../programs.ts';
import { inspectUnit, systemctl, type Unit } from './unit.ts';

export const systemdParameters = {
  name: {
    type: 'str',
    aliases: ['service', 'unit'],
    description: 'The unit, an alias of it, or the path of its file. `.service` is implied.',
  },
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

const RUNNING_STATES = ['active', 'activating'];

function requireUsable(unit: Unit, { name, state, enabled }: SystemdArguments): void {
  if (state === undefined && enabled === undefined) return;
  if (
    unit.status.size === 0 &&
    !unit.isOffline &&
    (state !== undefined || !unit.found) &&
    !/@(\.\w+)?$/.test(unit.name)
  )
    throw new ModuleFailure(`systemd cannot tell the state of ${name}: ${unit.complaint}`);
  if (!unit.found) throw new ModuleFailure(`Could not find the requested service ${name}: host`);
  if (unit.status.size === 0 && !unit.isOffline && state !== undefined)
    throw new ModuleFailure(`${name} is a template, which has no state.`, {}, 'Name an instance after the @.');
}

function stateAction({ state }: SystemdArguments, activeState: string): string | undefined {
  const running = RUNNING_STATES.includes(activeState);
  if (state === 'stopped') return running || ['deactivating', 'reloading'].includes(activeState) ? 'stop' : undefined;
  if (state === undefined) return undefined;
  return running ? { started: undefined, restarted: 'restart', reloaded: 'reload' }[state] : 'start';
}

function unitStep(args: SystemdArguments, action: string, name: string, before: string, after: string): Change {
  return programChange({
    summary: `${action} service ${name}`,
    argv: systemctl(args, ...flags({ '--no-block': args.no_block, '--force': args.force }), action, '--', name),
    states: { subject: name, before, after },
  });
}

function maskChanges(args: SystemdArguments, { name, fileState }: Unit): Change[] {
  if (args.masked === undefined || args.masked === (fileState === 'masked')) return [];
  return [unitStep(args, args.masked ? 'mask' : 'unmask', name, fileState, args.masked ? 'masked' : 'unmasked')];
}

function unitChanges(args: SystemdArguments, unit: Unit): Change[] {
  const changes: Change[] = [];
  if (args.enabled !== undefined && args.enabled !== unit.isEnabled) {
    const [action, name] = args.enabled ? ['enable', unit.enabledAs] : ['disable', unit.disabledAs];
    changes.push(unitStep(args, action, name, unit.fileState, `${action}d`));
  }
  const activeState = unit.status.get('ActiveState') ?? 'inactive';
  const action = unit.isOffline ? undefined : stateAction(args, activeState);
  // An alias goes when its unit is disabled.
  const name = changes.length > 0 ? unit.disabledAs : unit.name;
  if (action) changes.push(unitStep(args, action, name, activeState, args.state ?? ''));
  // To disable a unit that is known by its path is to make systemd forget it.
  return args.enabled === false && unit.enabledAs.startsWith('/') ? changes.reverse() : changes;
}

/** The unit's own name, if the task has another that systemctl would not take for what is to be done. */
function renamedBy({ state, masked, enabled }: SystemdArguments, unit: Unit): string | undefined {
  if (unit.enabledAs.startsWith('/')) return state || masked !== undefined || !enabled ? unit.name : undefined;
  return enabled !== undefined && enabled !== unit.isEnabled && unit.disabledAs !== unit.name
    ? unit.disabledAs
    : undefined;
}

function managerChanges(args: SystemdArguments): Change[] {
  const actions = flags({ 'daemon-reload': args.daemon_reload, 'daemon-reexec': args.daemon_reexec });
  return actions.map((action) => programChange({ summary: `run ${action}`, argv: systemctl(args, action) }));
}

export function planUnit({ host, warn }: ModuleContext, args: SystemdArguments, name: string, unit: Unit): Plan {
  const reloads = managerChanges(args);
  if (unit.isOffline && args.state) warn(`systemd is offline, as in a chroot, so ${name} is not ${args.state}.`);
  const planOn = (known: Unit): Plan => {
    const masking = maskChanges(args, known);
    const state = args.state && (args.state === 'stopped' ? 'stopped' : 'started');
    const planRest = (now: Unit): Plan => {
      const changes = unitChanges(args, now);
      const changed = masking.length + changes.length > 0;
      const otherName = changed && renamedBy(args, now);
      if (otherName) warn(`${name} is taken for the unit ${otherName}, which Ansible does not do.`);
      return { changes, result: { changed, name, status: known.status, enabled: args.enabled, state } };
    };
    if (masking.length === 0) return planRest(known);
    // A mask hides whether the unit is enabled.
    return {
      changes: masking,
      next: async ({ applied }) => planRest(applied ? await inspectUnit(host, args, name) : known),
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
  returnsNoDiff: true,
  async plan(args, context) {
    const { name } = args;
    if (name !== undefined) return planUnit(context, args, name, await inspectUnit(context.host, args, name));
    const needy = (['state', 'enabled', 'masked'] as const).find((parameter) => args[parameter] !== undefined);
    if (needy) throw new ModuleFailure(`missing parameter(s) required by '${needy}': name`);
    return { changes: managerChanges(args), result: { changed: false, name: null, status: {} } };
  },
});
