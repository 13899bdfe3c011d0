// Users, groups and their SSH keys.
import type { Draft, Hints } from '../draft.ts';
import { fileAt, MOSTLY_FILES, place, textOf, treeAt } from './scenery.ts';

const HASHES = ['a', 'b'].map((letter) => `$6$saltsalt$${letter.repeat(86)}`);
const KEYS = [
  'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB',
  'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIC',
  'ecdsa-sha2-nistp256 AAAAE2VjZHNhLXNoYTItbmlzdHAyNTYAAAAIbmlzdHAyNTYAAABBBGsX0fLhLEJH+Lzm5WOkQPJ3A32BLeszoPShOUXYmMKWT+NC4v4af5uO5+tKfA+eFivOM1drMV7Oy7ZAaDe/UfU=',
];
const KEY_OPTIONS = [
  'no-pty',
  'from="10.0.0.1,10.0.0.2",no-pty',
  'command="echo a, b"',
  'no-pty,from="10.0.0.1,10.0.0.2"',
];

/** A number that the host chose depends on the other cases, so only its range is told. */
const RANGE_OF = `function range(n) { return n == @NUMBER@ || n < 100 ? n : n < 1000 ? "system" : n >= 60100 && n < 60900 ? "narrow" : "usual" }`;
const HOME_PROBE = `find /home/@ID@ /srv/@ID@ -printf '%p %y %m %u %g\\n' | sed -E 's/ [0-9]+ [0-9]+$| ([0-7]+) [0-9]+ [^ ]+$/ orphan/' | sort`;

function sometimes(draft: Draft, chance: number, ...steps: string[]): void {
  if (draft.random.chance(chance)) draft.setup.push(draft.random.pick(steps));
}

function startUser(draft: Draft): void {
  const { random } = draft;
  draft.args.name = '@ID@';
  draft.probes = {
    passwd: `getent passwd @ID@ | awk -F: '${RANGE_OF} { print $2, range($3), $5, $6, $7 }'`,
    shadow: `getent shadow @ID@ | awk -F: -v OFS=: '{ if ($3 > 20000) $3 = "today"; print }'`,
    groups: 'id -gn @ID@; grep -E "[:,]@ID@(,|$)|^@ID@:" /etc/group | cut -d: -f1 | sort',
    home: HOME_PROBE,
  };
  if (random.chance(0.35)) {
    sometimes(draft, 0.3, 'groupadd @ID@', 'mkdir /home/@ID@');
    return;
  }
  const options = ['-m', '-m -s /bin/bash', '-M', '-m -G adm,staff', '-m -g users -c Ada', '-m -u @NUMBER@', '-r'];
  draft.setup.push(`useradd ${random.pick(options)} @ID@`);
  sometimes(draft, 0.6, ...[HASHES[0], `!${HASHES[0]}`, '*', ''].map((hash) => `usermod -p '${hash}' @ID@`));
  sometimes(draft, 0.4, 'chage -d 19000 -M 90 -m 1 @ID@', 'chage -E 25000 @ID@', 'chage -d 19000 @ID@');
  sometimes(draft, 0.1, 'usermod -aG adm @ID@');
}

function keyLine({ random }: Draft): string {
  const options = random.chance(0.25) ? `${random.pick(KEY_OPTIONS)} ` : '';
  return options + random.pick(KEYS) + random.pick(['', ' ada@laptop', ' ada@laptop', ' two words']);
}

function hostLine({ random }: Draft, names = ['web', 'web', 'db', 'web,10.0.0.1', '[web]:2222', '*.lan']): string {
  const marker = random.chance(0.1) ? random.pick(['@cert-authority ', '@revoked ']) : '';
  return `${marker}${random.pick(names)} ${random.pick(KEYS)}${random.chance(0.15) ? ' a comment' : ''}`;
}

function linesOf(draft: Draft, line: (draft: Draft) => string): string {
  const { random } = draft;
  return textOf(
    random,
    random.several(0, 4, () => (random.chance(0.8) ? line(draft) : random.pick(['', '# ours']))),
  );
}

export const accountHints: Record<string, Hints> = {
  user: {
    start: startUser,
    ordinaryUser: 0.03,
    values: {
      state: ['present', 'absent'],
      uid: ['@NUMBER@'],
      uid_min: [60_100],
      uid_max: [60_899],
      group: ['users', 'adm', 100, 'nowhere'],
      groups: ['adm', ['adm', 'staff'], 'staff,users', 'staff, adm', '', [], [4], 'nowhere'],
      comment: ['Ada', 'Ada L,,,', 'Zoë', ''],
      shell: ['/bin/bash', '/bin/sh', '/usr/sbin/nologin', '~/shell', ''],
      home: ['/home/@ID@', '/srv/@ID@', '/srv/@ID@/deep/home', '/home/@ID@/'],
      skeleton({ files, random }) {
        files.push(...treeAt(random, 'skel').map((entry) => ({ ...entry, acl: undefined })));
        return random.pick(['@DIR@/skel', '@DIR@/skel', '~/cases/@ID@/skel', '/dev/null']);
      },
      umask: ['077', '0027'],
      seuser: () => undefined,
      password: [...HASHES, ...HASHES, '!', '*', '', 'plain', `!${HASHES[0]}`],
      password_expire_min: [0, 1, 7],
      password_expire_max: [0, 90, 99_999, -1],
      password_expire_warn: [0, 7, 14],
      password_expire_account_disable: [0, 30, -1],
      expires: [-1, 0, 2_160_000_000, 2_160_040_000.5, 1_900_000_000],
      ssh_key_type: ['ed25519', 'ecdsa'],
      ssh_key_bits: [256],
      ssh_key_file: ['.ssh/deploy', 'keys/one', '/home/@ID@/key'],
      ssh_key_comment: ['deploy key'],
    },
    chances: { state: 0.2, groups: 0.35, append: 0.15, password: 0.3, password_lock: 0.2, home: 0.25, shell: 0.25 },
    finish({ args }) {
      // An RSA key takes long to make.
      if (args.generate_ssh_key) args.ssh_key_type ??= 'ed25519';
      if (args.append) args.groups ??= 'staff';
      if (args.uid_min || args.uid_max) Object.assign(args, { uid_min: 60_100, uid_max: 60_899 });
    },
    volatile: [/(?<=SHA256:)\S+/g, /AAAA[\w+/=]{40,}/g],
    volatileFields: /^result\.(uid|group)$/,
    tidy(result) {
      // What the programs said in passing, and ours are partly others.
      for (const stream of ['stdout', 'stderr']) for (const name of [stream, `${stream}_lines`]) delete result[name];
    },
  },
  group: {
    ordinaryUser: 0.03,
    start(draft) {
      draft.args.name = '@ID@';
      draft.probes = { group: `grep ^@ID@ /etc/group | awk -F: '${RANGE_OF} { print $1, range($3), $4 }'` };
      sometimes(draft, 0.6, 'groupadd @ID@', 'groupadd -g @NUMBER@ @ID@', 'groupadd -U ops @ID@', 'useradd @ID@');
      sometimes(draft, 0.15, 'groupadd -o -g @NUMBER@ @ID@-other');
    },
    values: { gid: ['@NUMBER@', '@NUMBER@', 4], gid_min: [60_100], gid_max: [60_899] },
    finish({ args }) {
      if (args.gid_min || args.gid_max) Object.assign(args, { gid_min: 60_100, gid_max: 60_899 });
    },
    volatileFields: /^result\.gid$/,
  },
  authorized_key: {
    ordinaryUser: 0,
    start(draft) {
      const { random, files, setup } = draft;
      draft.args.user = random.chance(0.96) ? '@ID@' : 'nobody-at-all';
      setup.push('useradd -o -u @NUMBER@ -g users -d @DIR@/home @ID@', 'chown -hR @ID@:users home');
      files.push({ path: 'home', kind: 'directory' });
      const content = linesOf(draft, keyLine);
      if (random.chance(0.25)) draft.args.path = place(draft, 'keys', MOSTLY_FILES, content);
      else if (random.chance(0.75)) files.push(fileAt(random, 'home/.ssh/authorized_keys', content));
    },
    values: {
      key(draft) {
        const { random, files } = draft;
        const text = random.several(1, 2, () => keyLine(draft)).join('\n') + random.pick(['', '\n']);
        if (random.chance(0.85)) return random.chance(0.95) ? text : random.pick(['', 'not a key', `# ours\n${text}`]);
        files.push({ path: 'id.pub', kind: 'file', content: text });
        return 'file://@DIR@/id.pub';
      },
      path: () => undefined,
      key_options: KEY_OPTIONS,
      comment: ['managed', 'two words', ''],
    },
  },
  known_hosts: {
    start(draft) {
      draft.args.path = place(draft, 'ssh', MOSTLY_FILES, linesOf(draft, hostLine));
    },
    values: {
      name: ['web', 'web', 'web', 'WEB', '[web]:2222', 'a.lan'],
      key(draft) {
        const name = String(draft.args.name).toLowerCase();
        return hostLine(draft, [name, name, name, name, `${name},10.0.0.1`, 'db']) + draft.random.pick(['', '\n']);
      },
    },
    chances: { key: 0.9, hash_host: 0.15 },
    volatile: [/(?<=\|1\|)\S+/g],
  },
};
