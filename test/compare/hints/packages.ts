// Packages and their repositories. packages.sh says what is on offer.
import { readFileSync } from 'node:fs';
import type { Host } from '../../lab/host.ts';
import type { Draft, Hints } from '../draft.ts';
import { fileAt, modeFor, textOf, withAttributes } from './scenery.ts';

const OTHER_NAMES = ['too*', 'application', 'library', 'virtual', 'rival', 'nothing'];
const NAMES = ['tool', 'tool', 'tool=1.0', 'tool=2.*', 'tool>=1.5', ...OTHER_NAMES];
const RPM_NAMES = [
  ...['tool', 'tool', 'tool-1.0', 'tool >= 1.5', 'tool >= 1.0'],
  ...OTHER_NAMES,
  '/srv/rpm/noarch/tool-1.0-1.noarch.rpm',
];
const NO_SOURCE = 'file:/srv/none';

async function prepare(host: Host): Promise<void> {
  await host.run(readFileSync(new URL('packages.sh', import.meta.url), 'utf8'));
}

function startPackages({ random, setup, probes }: Draft): void {
  setup.push('reset-packages');
  const install = (...files: string[]): string =>
    `cd /srv/deb; dpkg -i ${files.map((file) => `${file}.deb`).join(' ')}`;
  if (random.chance(0.6)) {
    setup.push(install(random.pick(['tool_1.0', 'tool_1.0', 'tool_2.0'])));
    if (random.chance(0.4))
      setup.push(random.pick(['apt-mark hold tool', 'dpkg -r tool', 'echo mine >/etc/tool.lab', 'apt-mark auto tool']));
  }
  if (random.chance(0.4))
    setup.push(install('library_1.0', ...(random.chance(0.6) ? ['application_1.0'] : [])), 'apt-mark auto library');
  probes.packages =
    "dpkg-query -W -f '${db:Status-Abbrev} ${Package} ${Version}\\n'; grep -B2 'Installed: 1' /var/lib/apt/extended_states | grep ^Pa | sort";
  probes.files = 'grep . /etc/*.lab; ls /usr/sbin | grep policy-rc';
}

const packageHints: Hints = {
  prepare,
  oneByOne: true,
  ordinaryUser: 0,
  start: startPackages,
  values: {
    name: ({ random }) =>
      random.chance(0.7) ? random.pick([...NAMES, '*']) : random.several(0, 2, () => random.pick(NAMES)),
    state: ['present', 'absent', 'absent', 'latest', 'latest'],
    deb: ['tool_1.0', 'tool_2.0', 'application_1.0'].map((file) => `/srv/deb/${file}.deb`),
    cache_valid_time: [0, 86_400],
    default_release: () => undefined,
    dpkg_options: ['force-confnew', 'force-confold,force-confdef'],
    policy_rc_d: [101],
    use: ['apt', 'auto'],
    update_cache_retries: [1, 2],
  },
  chances: { name: 0.85, state: 0.6, deb: 0.12, upgrade: 0.12, purge: 0.2, autoremove: 0.25, allow_downgrade: 0.15 },
  finish({ args }) {
    // It would take dpkg itself away.
    if (args.name === '*') args.state = 'latest';
  },
  // The lists count as updated only if the second has changed meanwhile.
  volatileFields: /^result\.(cache_update)/,
  tidy(result) {
    // apt's own words, which differ with the way that it is called.
    for (const name of ['stdout', 'stderr', 'stdout_lines', 'stderr_lines', 'msg', 'diff']) delete result[name];
  },
};

const SOURCES = [
  'deb [trusted=yes] file:/srv/deb/ ./',
  `deb ${NO_SOURCE} stable main`,
  `deb-src ${NO_SOURCE} stable main`,
  `deb [arch=amd64 signed-by=/k.gpg] ${NO_SOURCE}/a-b.c stable main extra`,
];

function startSources({ random, setup, files, probes }: Draft): void {
  setup.push('reset-packages');
  const line = (): string =>
    random.pick(['', '', '', '# ', '#']) +
    random.pick(SOURCES).replace(' ', random.pick([' ', ' ', '  '])) +
    random.pick(['', '', ' # ours']);
  for (const name of ['site', 'more'].filter(() => random.chance(0.5))) {
    files.push({
      ...fileAt(
        random,
        `${name}.list`,
        textOf(
          random,
          random.several(1, 3, () => (random.chance(0.8) ? line() : random.pick(['# a note', '## notes', '#', '']))),
        ),
      ),
      acl: undefined,
    });
    setup.push(`mv ${name}.list /etc/apt/sources.list.d`);
  }
  probes.sources = "cd /etc/apt/sources.list.d; stat -c '%n %a %U' *; tail -v -n +1 *";
}

function startRepoFile({ random, args, files }: Draft): void {
  const sections = [
    ['[site]', 'name = Site', 'baseurl = http://repo.test/el9'],
    ['[site]', 'name=Site', 'baseurl=http://repo.test/el9', 'enabled=0'],
    ['# theirs', '[other]', 'name=Other', 'baseurl=http://other.test', ''],
  ];
  Object.assign(args, { name: 'site', reposdir: random.chance(0.96) ? '@DIR@' : '@DIR@/none' });
  const lines = [
    ...(random.chance(0.4) ? (sections[2] ?? []) : []),
    ...(random.chance(0.7) ? random.pick(sections.slice(0, 2)) : []),
  ];
  if (random.chance(0.7)) files.push(fileAt(random, 'site.repo', textOf(random, lines)));
}

export const packagesHints: Record<string, Hints> = {
  apt: packageHints,
  package: { ...packageHints, chances: { name: 1, state: 1 } },
  dnf: {
    prepare: async (host) => void (await host.run(readFileSync(new URL('rpm-packages.sh', import.meta.url), 'utf8'))),
    oneByOne: true,
    ordinaryUser: 0,
    start({ random, args, setup, probes }) {
      // The host is Debian's, so nothing else says which dnf it has.
      args.use_backend = 'dnf4';
      const files = [
        random.pick(['', 'tool-1.0', 'tool-1.0', 'tool-2.0']),
        ...random.pick([[], ['library-1.0', 'application-1.0']]),
      ];
      setup.push(
        'reset-packages',
        ...files.filter(Boolean).map((file) => `rpm -i --force-debian /srv/rpm/noarch/${file}-1.noarch.rpm`),
      );
      probes.packages = 'rpm -qa | sort';
    },
    values: {
      name: ({ random }) => random.several(1, 2, () => random.pick(RPM_NAMES)),
      exclude: ['tool', 'extra'],
      disablerepo: ['lab', 'none*'],
      enablerepo: ['lab'],
      disable_excludes: ['all'],
      lock_timeout: [30],
    },
    chances: {
      ...{ name: 0.95, state: 0.75, allow_downgrade: 0.25 },
      ...{
        installroot: 0,
        conf_file: 0,
        releasever: 0,
        download_dir: 0,
        cacheonly: 0,
        enable_plugin: 0,
        disable_plugin: 0,
      },
    },
    tidy(result) {
      if (Array.isArray(result.results)) result.results.sort();
    },
  },
  dpkg_selections: {
    prepare,
    ordinaryUser: 0.05,
    start({ random, args, setup, probes }) {
      const status = random.pick([
        'install ok installed',
        'install ok installed',
        'hold ok installed',
        'deinstall ok config-files',
      ]);
      const record = `Package: @ID@\\nStatus: ${status}\\nVersion: 1\\nArchitecture: all\\nMaintainer: lab\\nDescription: test\\n\\n`;
      if (random.chance(0.9)) setup.push(`printf '${record}' >>/var/lib/dpkg/status`);
      args.name = random.pick(['@ID@', '@ID@', '@ID@', '@ID@:all']);
      probes.selection = 'dpkg --get-selections @ID@';
    },
  },
  apt_repository: {
    prepare,
    oneByOne: true,
    ordinaryUser: 0,
    start: startSources,
    values: {
      repo: [...SOURCES, ...SOURCES, `${SOURCES[1]} # ours`, ` ${SOURCES[1]}\n`, 'not a source'],
      filename: ['site', 'new'],
      mode: ['0600', '0644', 0o640],
      codename: ['stable'],
    },
    finish({ args, random }) {
      Object.assign(args, { update_cache: random.chance(0.15), update_cache_retries: 1 });
    },
  },
  deb822_repository: {
    ordinaryUser: 0,
    start({ random, args, setup, probes }) {
      args.name = random.pick(['@ID@', '@ID@', '@ID@ My_Repo', '@ID@.v1']);
      if (random.chance(0.4))
        setup.push(
          `echo 'Types: deb' >/etc/apt/sources.list.d/@ID@.sources; chmod ${random.pick([600, 644])} /etc/apt/sources.list.d/@ID@.sources`,
        );
      if (random.chance(0.15)) setup.push('mkdir -p /etc/apt/keyrings; echo old >/etc/apt/keyrings/@ID@.gpg');
      probes.files = "cd /etc/apt; stat -c '%n %a %U' */@ID@*; cat */@ID@*";
    },
    values: {
      mode: modeFor,
      types: ['deb', ['deb', 'deb-src']],
      uris: [NO_SOURCE, [NO_SOURCE, 'file:/srv/deb']],
      suites: ['stable', ['stable', 'stable-updates'], '/'],
      components: ['main', ['main', 'contrib'], []],
      architectures: ['amd64', ['amd64', 'arm64']],
      signed_by({ random, files }) {
        const block =
          '-----BEGIN PGP PUBLIC KEY BLOCK-----\n\nmDMEYCQjIxYJ\n=5C2a\n-----END PGP PUBLIC KEY BLOCK-----\n';
        files.push({ path: 'key', kind: 'file', content: random.pick([block, '\x99\x01binary']) });
        return random.pick([block, block.trim(), '@DIR@/key', 'file://@DIR@/key', 'ABCDEF0123456789']);
      },
      install_python_debian: [false],
    },
    chances: { uris: 0.95, suites: 0.95, components: 0.7, signed_by: 0.6, state: 0.3 },
  },
  yum_repository: withAttributes({
    start: startRepoFile,
    values: {
      description: ['Site', 'Site', 'Site $releasever'],
      file: ['site', 'more'],
      baseurl: ['http://repo.test/el9', 'http://repo.test/el9', ['http://a.test/$basearch', 'http://b.test/%20']],
      gpgkey: ['file:///etc/pki/key', ['http://a.test/1', 'http://a.test/2']],
      exclude: ['kubelet kubeadm', ['kubelet', 'kube*']],
      password: ['open sesame'],
      proxy_password: ['open sesame'],
    },
    chances: {
      description: 0.97,
      baseurl: 0.93,
      state: 0.35,
      enabled: 0.3,
      gpgcheck: 0.3,
      gpgkey: 0.2,
      exclude: 0.2,
      mode: 0.2,
      owner: 0.1,
      group: 0.1,
    },
  }),
};
