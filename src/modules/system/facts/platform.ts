import { sh } from '../../../transport/script.ts';
import { Exact, type PlainObject } from '../../../values/plain.ts';
import type { Value } from '../../../values/value.ts';
import { type Collector, factsLibrary, type Survey } from './survey.ts';

/** Longer than a working resolver needs, and short enough that a dead one does not hold up every run. */
const DNS_TIMEOUT_SECONDS = 3;

export const NAME_NEEDS = {
  files: ['/etc/hosts'],
  commands: { uname: sh`uname -snrm`, resolved: factsLibrary.call('dc_facts_own_name', DNS_TIMEOUT_SECONDS) },
};

/** The first dotted name of the address that the host's name resolves to. */
export function fullyQualifiedName(nodename: string, survey: Survey): string {
  const words = (line: string): string[] => line.replace(/#.*/, '').trim().split(/\s+/);
  const hosts = [...survey.outputLines('resolved'), ...survey.lines('/etc/hosts')].map(words);
  const own = survey.output('resolved')
    ? hosts[0]
    : hosts.find((names) => names.some((name) => name.toLowerCase() === nodename.toLowerCase()));
  const names = hosts.find(([address]) => own && address === own[0])?.slice(1) ?? [];
  return names.find((name) => name.includes('.')) ?? names[0] ?? nodename;
}

export const platform: Collector = {
  name: 'platform',
  aliases: ['system', 'kernel', 'kernel_version', 'machine', 'python_version', 'architecture', 'machine_id'],
  needs: {
    files: [...NAME_NEEDS.files, '/proc/sys/kernel/version', '/var/lib/dbus/machine-id', '/etc/machine-id'],
    commands: {
      ...NAME_NEEDS.commands,
      header: sh`head -c 5 /bin/sh`,
    },
  },
  collect(survey) {
    const [system, nodename = '', kernel, machine = ''] = survey.output('uname').trim().split(' ');
    const fqdn = fullyQualifiedName(nodename, survey);
    // The fifth byte of an ELF program says whether it is for 32 bits.
    const bits = survey.output('header') === '\x7fELF\x01' ? '32' : '64';
    const architecture = /^i[3-6]86$/.test(machine) ? 'i386' : machine;
    const intelUserspace = bits === '64' ? 'x86_64' : 'i386';
    return {
      system,
      kernel,
      kernel_version: survey.text('/proc/sys/kernel/version'),
      machine,
      architecture,
      nodename,
      hostname: nodename.split('.')[0],
      fqdn,
      domain: fqdn.split('.').slice(1).join('.'),
      userspace_bits: bits,
      userspace_architecture: ['x86_64', 'i386'].includes(architecture) ? intelUserspace : undefined,
      machine_id: survey.text('/var/lib/dbus/machine-id') ?? survey.text('/etc/machine-id'),
      python_version: /^Python (\S+)/m.exec(survey.output('python'))?.[1],
    };
  },
};

export const dateTime: Collector = {
  name: 'date_time',
  needs: { commands: { date: sh`LC_ALL=C date '+%s %Y %m %d %H %M %S %A %w %W %z %Z %N'` } },
  collect(survey) {
    const fields = survey.output('date').trim().split(' ');
    const [epoch, year, month, day, hour, minute, second, weekday, weekdayNumber, week, offset, zone] = fields;
    // BusyBox's date may not know nanoseconds.
    const microseconds = /^\d{6}/.exec(fields[12] ?? '')?.[0] ?? '000000';
    const universal = new Date(Number(epoch) * 1000).toISOString().slice(0, 19);
    const basic = `${year}${month}${day}T${hour}${minute}${second}`;
    return {
      date_time: {
        date: `${year}-${month}-${day}`,
        day,
        epoch,
        epoch_int: epoch,
        hour,
        iso8601: `${universal}Z`,
        iso8601_basic: basic + microseconds,
        iso8601_basic_short: basic,
        iso8601_micro: `${universal}.${microseconds}Z`,
        minute,
        month,
        second,
        time: `${hour}:${minute}:${second}`,
        tz: zone,
        tz_dst: zone,
        tz_offset: offset,
        weekday,
        weekday_number: weekdayNumber,
        weeknumber: week,
        year,
      },
    };
  },
};

export const commandLine: Collector = {
  name: 'cmdline',
  needs: { files: ['/proc/cmdline'] },
  collect(survey) {
    const last = new Map<string, Value>();
    const every = new Map<string, Value>();
    for (const word of survey.text('/proc/cmdline')?.match(/(?:"[^"]*"|\S)+/g) ?? []) {
      const [name = '', ...rest] = word.split('=');
      const value = rest.length > 0 ? rest.join('=') : true;
      const earlier = every.get(name);
      last.set(name, value);
      every.set(name, earlier === undefined || value === true ? value : [earlier, value].flat());
    }
    return { cmdline: last, proc_cmdline: every };
  },
};

export const loadAverage: Collector = {
  name: 'loadavg',
  needs: { files: ['/proc/loadavg'] },
  collect(survey) {
    const loads = survey.text('/proc/loadavg')?.split(' ');
    const load = (index: number): Exact => new Exact(Number(loads?.[index]));
    return { loadavg: loads && { '1m': load(0), '5m': load(1), '15m': load(2) } };
  },
};

export const resolver: Collector = {
  name: 'dns',
  needs: { files: ['/etc/resolv.conf'] },
  collect(survey) {
    const settings = survey.lines('/etc/resolv.conf').map((line) => line.trim().split(/\s+/));
    const given = (keyword: string): string[] | undefined => {
      const lines = settings.filter(([first]) => first === keyword);
      return lines.length > 0 ? lines.flatMap((words) => words.slice(1)) : undefined;
    };
    const options = given('options')?.map((option) => option.split(':'));
    const dns: PlainObject = {
      domain: given('domain')?.at(-1),
      nameservers: given('nameserver'),
      options: options && Object.fromEntries(options.map(([name, value]) => [name, value ?? true])),
      search: settings.findLast(([first]) => first === 'search')?.slice(1),
      sortlist: given('sortlist'),
    };
    return { dns };
  },
};

export function serviceManagerOf(survey: Survey): string {
  const first = survey.text('/proc/1/comm');
  // A shell or a plain `init` as the first process says nothing about what manages services.
  if (first && first !== 'init' && !first.endsWith('sh'))
    return first.replace(/-init$/, '').replace('procd', 'openwrt_init');
  if (survey.exists('/run/systemd/system')) return 'systemd';
  if (survey.exists('/sbin/openrc')) return 'openrc';
  if (survey.link('/sbin/init')?.endsWith('systemd')) return 'systemd';
  return survey.exists('/etc/init.d') ? 'sysvinit' : 'service';
}

export const serviceManager: Collector = {
  name: 'service_mgr',
  requires: ['platform', 'distribution'],
  needs: {
    files: ['/proc/1/comm'],
    paths: ['/run/systemd/system', '/sbin/openrc', '/etc/init.d'],
    links: ['/sbin/init'],
  },
  collect: (survey) => ({ service_mgr: serviceManagerOf(survey) }),
};

export const systemd: Collector = {
  name: 'systemd',
  needs: { commands: { systemd: sh`[ ! -d /run/systemd/system ] || systemctl --version` } },
  collect(survey) {
    const found = /^systemd (\d+).*\n(.*)/.exec(survey.output('systemd'));
    return found ? { systemd: { features: found[2], version: Number(found[1]) } } : {};
  },
};

export const storageNames: readonly Collector[] = [
  {
    name: 'iscsi',
    needs: { files: ['/etc/iscsi/initiatorname.iscsi'] },
    collect: (survey) => ({
      iscsi_iqn: /^InitiatorName=(.*)/m.exec(survey.text('/etc/iscsi/initiatorname.iscsi') ?? '')?.[1] ?? '',
    }),
  },
  {
    name: 'nvme',
    needs: { files: ['/etc/nvme/hostnqn'] },
    collect: (survey) => ({ hostnqn: survey.lines('/etc/nvme/hostnqn').find((line) => line.startsWith('nqn.')) ?? '' }),
  },
  {
    name: 'fibre_channel_wwn',
    needs: { files: ['/sys/class/fc_host/*/port_name'] },
    collect: (survey) => ({
      fibre_channel_wwn: survey
        .entries('/sys/class/fc_host')
        .map((port) => survey.text(`/sys/class/fc_host/${port}/port_name`)?.slice(2) ?? ''),
    }),
  },
];
