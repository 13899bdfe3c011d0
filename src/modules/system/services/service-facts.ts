import { defineModule } from '../../contract.ts';
import { querySections } from '../sections.ts';

type Service = { name: string; state: string; status?: string; source: string };

const TROUBLE = ['not-found', 'masked', 'failed'];
const LISTING = '--no-pager --no-legend --plain --type service --all';

const rowsOf = (text: string): string[][] =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => line.trim().split(/\s+/));

function systemdServices(units: string, unitFiles: string): Service[] {
  const services = new Map<string, Service>();
  for (const [name = '', load = '', active = '', sub] of rowsOf(units)) {
    const status = [load, active].find((word) => TROUBLE.includes(word)) ?? active;
    services.set(name, { name, state: sub === 'running' ? 'running' : 'stopped', status, source: 'systemd' });
  }
  for (const [name = '', status] of rowsOf(unitFiles)) {
    const loaded = services.get(name);
    if (TROUBLE.includes(loaded?.status ?? '')) continue;
    services.set(name, {
      name,
      state: loaded?.state ?? (name.includes('@.') ? 'unknown' : 'inactive'),
      status,
      source: 'systemd',
    });
  }
  return [...services.values()];
}

function scriptServices(sysv: string, openrc: string, runlevels: string): Service[] {
  const levels = new Map(rowsOf(runlevels).map(([name = '', , ...rest]) => [name, rest.join(' ')]));
  return [
    ...[...sysv.matchAll(/^\s*\[ (.) \]\s+(\S+)$/gm)].map(([, mark, name = '']) => {
      return { name, state: mark === '+' ? 'running' : 'stopped', source: 'sysv' };
    }),
    ...[...openrc.matchAll(/^\s*(\S+)\s+\[\s*(\w+)/gm)].map(([, name = '', state = '']) => {
      return { name, state, status: levels.get(name), source: 'openrc' };
    }),
  ];
}

/** Aliases, such as sshd.service on Debian, each with the state of the unit it stands for. */
const ALIAS_STATES = String.raw`printf '%s\n' "$files" | while read -r name state rest; do
  case $state:$name in *@.service) ;; alias:*) echo "$name $(systemctl is-active -- "$name")" ;; esac
done`;

export default defineModule({
  name: 'ansible.builtin.service_facts',
  summary: 'Gathers the state of every service into `ansible_facts.services`.',
  parameters: {},
  returns: { ansible_facts: '`services`: the `name`, `state`, `status` and `source` of each.' },
  async plan(_, { host }) {
    const seen = await querySections(host, {
      units: `[ ! -d /run/systemd/system ] || systemctl list-units ${LISTING}`,
      unitFiles: `files=$([ ! -d /run/systemd/system ] || systemctl list-unit-files ${LISTING}); echo "$files"`,
      aliases: ALIAS_STATES,
      sysv: 'command -v rc-status >/dev/null || command -v chkconfig >/dev/null || LC_ALL=C service --status-all 2>&1 </dev/null',
      openrc: 'rc-status --all --nocolor',
      runlevels: 'rc-update show -v',
    });
    const aliases = new Map(rowsOf(seen.aliases).map(([name, state]) => [name, state]));
    const found = [
      ...scriptServices(seen.sysv, seen.openrc, seen.runlevels),
      ...systemdServices(seen.units, seen.unitFiles),
    ];
    if (found.length === 0) {
      const msg = 'Failed to find any services. This can be due to privileges or some other configuration issue.';
      return { result: { skipped: true, msg } };
    }
    const services = found.map((service) => [
      service.name,
      { ...service, state: aliases.get(service.name) ?? service.state },
    ]);
    return { result: { ansible_facts: { services: Object.fromEntries(services) } } };
  },
});
