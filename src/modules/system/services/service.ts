import { splitWords } from '../../../formats/words.ts';
import type { Command } from '../../../host/contract.ts';
import { sh } from '../../../transport/script.ts';
import { checkArguments } from '../../arguments.ts';
import {
  type Arguments,
  defineModule,
  type ModuleContext,
  ModuleFailure,
  type Parameters,
  type Plan,
} from '../../contract.ts';
import { argumentsFor } from '../chosen-module.ts';
import { ask, hasProgram, programChange } from '../programs.ts';
import systemd, { planUnit, type SystemdArguments, systemdParameters } from './systemd.ts';
import { inspectUnit } from './unit.ts';

const parameters = {
  ...systemdParameters,
  name: { type: 'str', required: true, description: 'The service.' },
  use: {
    type: 'str',
    default: 'auto',
    description: 'The service manager: `auto`, `systemd`, or `sysvinit`, `openrc` or `service` for init scripts.',
  },
  arguments: { type: 'str', default: '', aliases: ['args'], description: 'More arguments for an init script.' },
  pattern: { type: 'str', description: 'Text in the output of `ps` that shows that an init script’s service runs.' },
  runlevel: { type: 'str', default: 'default', description: 'The OpenRC runlevel to enable it in.' },
  sleep: { type: 'int', description: 'Seconds between stopping and starting, when an init script restarts.' },
} as const satisfies Parameters;

type ServiceArguments = Arguments<typeof parameters>;

const BOOT_TOOLS = ['rc-update', 'update-rc.d', 'chkconfig'];
const SCRIPT_ONLY = ['arguments', 'args', 'pattern', 'runlevel', 'sleep'];
const SYSTEMD_ONLY = ['masked', 'force', 'daemon_reload', 'daemon_reexec', 'no_block'] as const;

function bootCommand(tool: string | undefined, { name, enabled, runlevel }: ServiceArguments): Command {
  if (tool === 'rc-update') return [tool, enabled ? 'add' : 'del', name, runlevel];
  if (tool === 'chkconfig') return [tool, name, enabled ? 'on' : 'off'];
  if (tool !== 'update-rc.d') throw new ModuleFailure(`The host has no program to enable or disable ${name} with.`);
  return sh`update-rc.d ${name} defaults && update-rc.d ${name} ${enabled ? 'enable' : 'disable'}`;
}

function scriptActions({ state }: ServiceArguments, running: boolean): string[] {
  if (state === 'restarted') return running ? ['stop', 'start'] : ['start'];
  if (state === 'reloaded') return [running ? 'reload' : 'start'];
  if (state === undefined || running === (state === 'started')) return [];
  return [running ? 'stop' : 'start'];
}

async function planInitScript(args: ServiceArguments, { host }: ModuleContext): Promise<Plan> {
  const { name, pattern, enabled } = args;
  const unusable = SYSTEMD_ONLY.find((parameter) => args[parameter]);
  if (unusable) throw new ModuleFailure(`'${unusable}' needs systemd, which does not manage this host's services.`);
  const script = `/etc/init.d/${name}`;
  const [found, running, links, ...hasTool] = await Promise.all([
    ask(host, sh`[ -x ${script} ]`),
    ask(host, pattern === undefined ? sh`${script} status >/dev/null </dev/null` : ['ps', 'auxww']),
    ask(host, sh`ls -d /etc/runlevels/${args.runlevel}/${name} /etc/rc[2-5].d/S[0-9][0-9]${name}`),
    ...BOOT_TOOLS.map((tool) => hasProgram(host, tool)),
  ]);
  if (found.status !== 0) throw new ModuleFailure(`Could not find the requested service ${name}: host`);

  const actions = scriptActions(args, pattern === undefined ? running.status === 0 : running.stdout.includes(pattern));
  const changes = actions.flatMap((action, index) => [
    ...(index > 0 && args.sleep ? [programChange({ summary: 'pause', argv: ['sleep', String(args.sleep)] })] : []),
    programChange({ summary: `${action} service ${name}`, argv: [script, action, ...splitWords(args.arguments)] }),
  ]);
  if (enabled !== undefined && enabled !== Boolean(links.stdout)) {
    const summary = `${enabled ? 'enable' : 'disable'} service ${name}`;
    changes.unshift(
      programChange({
        summary,
        argv: bootCommand(
          BOOT_TOOLS.find((_, index) => hasTool[index]),
          args,
        ),
      }),
    );
  }
  return {
    changes,
    result: { name, enabled, state: args.state && (args.state === 'stopped' ? 'stopped' : 'started') },
  };
}

export default defineModule({
  name: 'ansible.builtin.service',
  summary: 'Starts, stops and enables services, through systemd, OpenRC or SysV init scripts.',
  notes: ['Where systemd runs, the parameters of `systemd_service` work too.'],
  parameters,
  plansTogether: true,
  returnsNoDiff: true,
  async plan(args, context) {
    const use = args.use.toLowerCase().replace(/^ansible\.(builtin|legacy)\./, '');
    if (['sysvinit', 'openrc'].includes(use)) return planInitScript(args, context);
    if (!['auto', 'service', 'systemd', 'systemd_service'].includes(use)) {
      throw new ModuleFailure(`The service manager '${args.use}' is not supported. Use systemd, sysvinit or openrc.`);
    }
    const given = [...(await argumentsFor(systemd, ['systemd', 'systemd_service'], context))].filter(
      ([name]) => !SCRIPT_ONLY.includes(String(name)),
    );
    const unitArguments = checkArguments(systemd, new Map(given)) as SystemdArguments;
    const [booted, unit] = await Promise.all([
      context.host.query(sh`[ -d /run/systemd/system ]`),
      inspectUnit(context.host, unitArguments, args.name),
    ]);
    if (booted.status !== 0 && !use.startsWith('systemd')) return planInitScript(args, context);
    for (const parameter of SCRIPT_ONLY.filter((name) => context.givenArguments.has(name))) {
      context.warn(`Ignoring "${parameter}" as it is not used in "systemd"`);
    }
    return planUnit(context, unitArguments, args.name, unit);
  },
});
