// Mounts, the kernel's settings, services and the host's name.
import type { Json } from '../case.ts';
import type { Draft, Hints } from '../draft.ts';
import { fileAt, MOSTLY_FILES, place, textOf } from './scenery.ts';

const SOURCES = [
  { src: 'tmpfs', fstype: 'tmpfs', options: ['defaults', 'size=1m', 'size=2m,noexec', 'ro', 'noauto', 'nosuid,nodev'] },
  { src: '@DIR@/data', fstype: 'none', options: ['bind', 'bind', 'bind,ro', 'defaults,bind', 'rbind'] },
  { src: '@DIR@/other data', fstype: 'none', options: ['bind'] },
  { src: 'UUID=@ID@', fstype: 'ext4', options: ['defaults', 'noatime', 'defaults,nofail'] },
];

function startMount(draft: Draft): void {
  const { random, args, files, setup } = draft;
  const name = random.pick(['mnt', 'mnt', 'mnt', 'my disk', 'new/deep']);
  const choose = () =>
    SOURCES[
      random.weighted([
        [5, 0],
        [5, 1],
        [1, 2],
        [1, 3],
      ])
    ] as (typeof SOURCES)[number];
  const source = choose();
  files.push(fileAt(random, 'data/one', '1'), fileAt(random, 'other data/two', '2'));
  Object.assign(args, {
    path: `@DIR@/${name}${random.chance(0.05) ? '/' : ''}`,
    src: source.src,
    fstype: source.fstype,
  });
  if (source.fstype === 'none' || random.chance(0.6)) args.opts = random.pick(source.options);
  const old = random.chance(0.85) ? source : choose();
  const options = (old === source && random.chance(0.5) && args.opts) || random.pick(old.options);
  const fields = [old.src, `@DIR@/${name}`, old.fstype, String(options), ...random.pick([['0', '0'], ['0', '2'], []])];
  const line = fields.map((field) => field.replaceAll(' ', '\\040')).join(random.pick([' ', ' ', '\t', '   ']));
  const others = ['# <file system> <mount point>', '', 'LABEL=root / ext4 defaults 0 1', '/swap none swap sw 0 0'];
  const lines = random.several(0, 3, () => random.pick(others));
  if (random.chance(0.55))
    lines.splice(random.between(0, lines.length), 0, line + random.pick(['', '', '', ' # data']));
  if (random.chance(0.95)) files.push(fileAt(random, 'fstab', textOf(random, lines)));
  args.fstab = '@DIR@/fstab';
  if (random.chance(0.7)) files.push({ path: name, kind: 'directory' });
  if (random.chance(0.1)) files.push(fileAt(random, `${name}/left`, ''));
  if (random.chance(0.5) && old.fstype !== 'ext4')
    setup.push(`mkdir -p '${name}' && mount -t ${old.fstype} -o ${options} '${old.src}' '${name}'`);
  draft.probes = { mounts: 'findmnt -rn -o TARGET,FSTYPE,VFS-OPTIONS,SIZE | grep @ID@ | sed -E "s/ [0-9.]+[GT]$//"' };
}

const SETTINGS = ['rp_filter', 'forwarding', 'arp_ignore'].map((name) => `net.ipv4.conf.@ID@.${name}`);

function startSysctl(draft: Draft): void {
  const { random, args } = draft;
  const line = (): string =>
    random.chance(0.75)
      ? random.pick(['', '', '', '', '#', '  ']) +
        random.pick(SETTINGS) +
        random.pick(['=', ' = ']) +
        random.pick('012')
      : random.pick(['', '# tuned', '; old']);
  args.sysctl_file = place(draft, 'sysctl.d', MOSTLY_FILES, textOf(random, random.several(0, 4, line)));
  draft.setup.push('ip link add @ID@ type bridge');
  if (random.chance(0.4)) draft.setup.push(`sysctl -w ${random.pick(SETTINGS)}=1`);
  draft.probes = { kernel: `sysctl ${SETTINGS.join(' ')}` };
}

const SERVICE = '[Service]\\nExecStart=/bin/sleep 9999\\nExecReload=/bin/true\\n';
const WANTED = '[Install]\\nWantedBy=multi-user.target\\n';
/** Units as packages and people ship them: the name to call one by, its own name, and the steps that install it. */
const UNITS: [called: string, own: string, ...steps: string[]][] = [
  ['@ID@', '@ID@', `printf '${SERVICE}${WANTED}' >/lib/systemd/system/@ID@.service`],
  ['@ID@', '@ID@', `printf '${SERVICE}${WANTED}' >/lib/systemd/system/@ID@.service`],
  ['@ID@.service', '@ID@', `printf '${SERVICE}${WANTED}' >/etc/systemd/system/@ID@.service`],
  ['@ID@', '@ID@', `printf '${SERVICE}' >/lib/systemd/system/@ID@.service`],
  [
    '@ID@',
    '@ID@',
    `printf '[Service]\\nType=oneshot\\nExecStart=/bin/false\\n${WANTED}' >/lib/systemd/system/@ID@.service`,
  ],
  ['@ID@d', '@ID@', `printf '${SERVICE}${WANTED}Alias=@ID@d.service\\n' >/lib/systemd/system/@ID@.service`],
  [
    '@ID@d',
    '@ID@',
    `printf '${SERVICE}${WANTED}' >/lib/systemd/system/@ID@.service`,
    'ln -s @ID@.service /lib/systemd/system/@ID@d.service',
  ],
  ['@ID@@a', '@ID@@a', `printf '${SERVICE}${WANTED}' >/lib/systemd/system/@ID@@.service`],
  ['@ID@@', '@ID@@a', `printf '${SERVICE}${WANTED}' >/lib/systemd/system/@ID@@.service`],
  ['@DIR@/@ID@.service', '@DIR@/@ID@.service', `printf '${SERVICE}${WANTED}' >@ID@.service`],
  [
    '@ID@.timer',
    '@ID@.timer',
    `printf '${SERVICE}' >/lib/systemd/system/@ID@.service`,
    `printf '[Timer]\\nOnActiveSec=9d\\n${WANTED}' >/lib/systemd/system/@ID@.timer`,
  ],
  [
    '@ID@',
    '@ID@',
    `printf '${SERVICE}[Install]\\nAlso=@ID@.socket\\n' >/lib/systemd/system/@ID@.service`,
    `printf '[Socket]\\nListenStream=/run/@ID@\\n${WANTED}' >/lib/systemd/system/@ID@.socket`,
  ],
  ['@ID@', '@ID@'],
];

function startUnit(draft: Draft): void {
  const { random, setup } = draft;
  const [called, own, ...steps] = random.pick(UNITS);
  const running = own.replace('@DIR@/', '');
  draft.args.name = called;
  setup.push(...steps);
  if (random.chance(0.55))
    setup.push(`systemctl --no-reload enable ${random.chance(0.1) ? '--runtime ' : ''}${own} || :`);
  if (random.chance(0.45)) setup.push(`systemctl start ${running} || :`);
  if (random.chance(0.12)) setup.push(`systemctl --no-reload mask ${running} || :`);
  draft.probes = {
    links: "find /etc/systemd/system /run/systemd/system -type l -name '@ID@*' -printf '%p %l\\n' | sort",
    active: `systemctl is-active ${running}`,
  };
}

const unitHints: Hints = {
  host: { systemd: true },
  ordinaryUser: 0.03,
  start: startUnit,
  values: {
    scope: ['system'],
    use: ['auto', 'systemd'],
    pattern: ['sleep'],
    arguments: ['-v'],
    runlevel: ['default'],
    sleep: [0],
  },
  // A job that is not waited for would race with the probe.
  chances: {
    state: 0.65,
    enabled: 0.65,
    masked: 0.2,
    no_block: 0,
    daemon_reexec: 0.01,
    daemon_reload: 0.08,
    force: 0.1,
  },
  tidy(result) {
    const { Id, ActiveState } = (result.status ?? {}) as Record<string, Json>;
    if (result.failed) delete result.status;
    else if (result.status) result.status = [Id ?? null, ActiveState ?? null];
  },
};

export const systemHints: Record<string, Hints> = {
  mount: {
    ordinaryUser: 0,
    start: startMount,
    values: {
      state: [
        'mounted',
        'mounted',
        'mounted',
        'mounted',
        'present',
        'present',
        'absent',
        'absent',
        'unmounted',
        'remounted',
        'ephemeral',
        'absent_from_fstab',
      ],
      opts: () => undefined,
      dump: ['0', 1],
      passno: ['0', 2],
    },
    chances: { opts_no_log: 0.05, dump: 0.1, passno: 0.15, boot: 0.1, backup: 0.15 },
  },
  sysctl: {
    ordinaryUser: 0.03,
    start: startSysctl,
    values: {
      name: [...SETTINGS, ...SETTINGS, ...SETTINGS, 'net.ipv4.conf.@ID@.none', 'net/ipv4/conf/@ID@/rp_filter'],
      value: [0, 1, 1, '1', '2', true, false, 'yes', ' 1 ', 'many', ''],
    },
    chances: { value: 0.9, state: 0.3 },
  },
  systemd_service: unitHints,
  service: unitHints,
  hostname: {
    host: { systemd: true },
    oneByOne: true,
    ordinaryUser: 0,
    start({ random, setup, probes }) {
      const kept = random.pick(['node\\n', 'node\\n', 'node', 'other\\n', '# ours\\nnode\\n', 'node.example.test\\n']);
      setup.push(
        `hostname ${random.pick(['node', 'node', 'other'])}; printf '${kept}' >/etc/hostname; rm -f /etc/machine-info`,
      );
      if (random.chance(0.15)) setup.push('echo PRETTY_HOSTNAME=Lovely >/etc/machine-info');
      setup.push('systemctl stop systemd-hostnamed; systemctl reset-failed');
      probes.names = 'hostname; cat /etc/hostname /etc/machine-info';
    },
    values: { name: ['node', 'node', 'other', 'node.example.test', 'Node-1'], use: ['systemd', 'debian'] },
  },
};
