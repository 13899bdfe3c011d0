import { sh } from '../../../transport/quote.ts';
import { splitWords } from '../../../values/words.ts';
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
import { programChange } from '../programs.ts';
import { querySections } from '../sections.ts';
import systemd, { inspectUnit, planUnit, type SystemdArguments, systemdParameters } from './systemd.ts';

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

const SCRIPT_ONLY = ['arguments', 'args', 'pattern', 'runlevel', 'sleep'];
const SYSTEMD_ONLY = ['masked', 'force', 'daemon_reload', 'daemon_reexec', 'no_block'] as const;

function bootCommand(tool: string, { name, enabled, runlevel }: ServiceArguments): string[] {
  if (tool === 'rc-update') return [tool, enabled ? 'add' : 'del', name, runlevel];
  if (tool === 'chkconfig') return [tool, name, enabled ? 'on' : 'off'];
  if (tool !== 'update-rc.d') throw new ModuleFailure(`The host has no program to enable or disable ${name} with.`);
  return ['sh', '-c', 'update-rc.d "$1" defaults && update-rc.d "$1" "$2"', tool, name, enabled ? 'enable' : 'disable'];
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
  const seen = await querySections(host, {
    found: sh`[ ! -x ${script} ] || echo yes`,
    running: pattern === undefined ? sh`${script} status >/dev/null </dev/null && echo yes` : 'ps auxww',
    enabled: sh`ls -d /etc/runlevels/${args.runlevel}/${name} /etc/rc[2-5].d/S[0-9][0-9]${name}`,
    tool: 'for tool in rc-update update-rc.d chkconfig; do command -v $tool >/dev/null && printf $tool && break; done',
  });
  if (!seen.found) throw new ModuleFailure(`Could not find the requested service ${name}: host`);

  const actions = scriptActions(args, seen.running.includes(pattern ?? 'yes'));
  const changes = actions.flatMap((action, index) => [
    ...(index > 0 && args.sleep ? [programChange({ summary: 'pause', argv: ['sleep', String(args.sleep)] })] : []),
    programChange({ summary: `${action} service ${name}`, argv: [script, action, ...splitWords(args.arguments)] }),
  ]);
  if (enabled !== undefined && enabled !== Boolean(seen.enabled)) {
    const summary = `${enabled ? 'enable' : 'disable'} service ${name}`;
    changes.unshift(programChange({ summary, argv: bootCommand(seen.tool, args) }));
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
      context.host.query('[ -d /run/systemd/system ]'),
      inspectUnit(context.host, unitArguments, args.name),
    ]);
    if (booted.status !== 0 && !use.startsWith('systemd')) return planInitScript(args, context);
    for (const parameter of SCRIPT_ONLY.filter((name) => context.givenArguments.has(name))) {
      context.warn(`Ignoring "${parameter}" as it is not used in "systemd"`);
    }
    return planUnit(unitArguments, args.name, unit);
  },
});
