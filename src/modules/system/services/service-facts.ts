import { newBoundary } from '../../../host/sections.ts';
import { defineModule } from '../../contract.ts';
import { ask } from '../programs.ts';
import { servicesLibrary } from './unit.ts';

type Service = { name: string; state: string; status?: string; source: string };

const TROUBLE = ['not-found', 'masked', 'failed'];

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

export default defineModule({
  name: 'ansible.builtin.service_facts',
  summary: 'Gathers the state of every service into `ansible_facts.services`.',
  parameters: {},
  returns: { ansible_facts: '`services`: the `name`, `state`, `status` and `source` of each.' },
  async plan(_, { host }) {
    const end = newBoundary();
    const [units, files, sysv, openrc, runlevels] = await Promise.all([
      ask(host, servicesLibrary.call('dc_systemd_services', 'list-units')),
      ask(host, servicesLibrary.call('dc_systemd_unit_files', end)),
      ask(host, servicesLibrary.call('dc_sysv_services')),
      ask(host, ['rc-status', '--all', '--nocolor']),
      ask(host, ['rc-update', 'show', '-v']),
    ]);
    const [unitFiles = '', aliasStates = ''] = files.stdout.split(end);
    const aliases = new Map(rowsOf(aliasStates).map(([name, state]) => [name, state]));
    const found = [
      ...scriptServices(sysv.stdout, openrc.stdout, runlevels.stdout),
      ...systemdServices(units.stdout, unitFiles),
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
