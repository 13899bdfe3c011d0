// The modules that run the user's own commands.
import type { Draft, Hints } from '../draft.ts';
import { ANYTHING, place, spelling } from './scenery.ts';

const WORDS = [
  ...['one', '"two words"', "'it is'", 'é', 'a\\ b', '""', '$HOME', '${USER}x', '$UNSET', '~', '~/x', '~ops', 'x~'],
  ...['*', 'a=b', '-n', '#', "'$HOME'", '"a\\"b"', 'a\\\\b', '%s', '$MINE', '\\$HOME'],
];
/** Under Ansible's `raw` they would wait for a terminal. */
const READS_INPUT = ['cat', 'wc -c'];
const PROGRAMS = [
  ...[
    'pwd',
    ...READS_INPUT,
    'false',
    'nowhere',
    'ls nowhere',
    'id -un',
    'printenv MINE',
    'touch @DIR@/made',
    '/etc/passwd',
  ],
  ...[String.raw`printf 'a\r\n\n'`, String.raw`printf ' a \n b\n'`, String.raw`printf 'a\fb\rc'`, 'echo é'],
];
/** What a program finds around it. */
const SURROUNDINGS = [
  'locale charmap',
  'printenv LANG LC_ALL LC_CTYPE',
  'printenv HOME USER',
  'date -d @0',
  'ls -1 /dev/fd',
];
const SHELL_CODE = [
  ...['echo out; echo err >&2', 'exit 3', 'exit 137', 'kill -TERM $$', 'kill -9 $$', 'echo $0', 'echo "$PWD"', 'umask'],
  ...[
    'echo a | tr a b',
    'echo café | wc -m',
    'echo x >>@DIR@/log',
    'for n in 1 2\ndo\n  echo $n\ndone\n',
    'cat <<END\n  a\nEND\n',
    'if then',
  ],
];

const printing = ({ random }: Draft): string =>
  `printf [%s] ${random.several(1, 3, () => random.pick(WORDS)).join(' ')}`;
const commandOf = (draft: Draft, others: string[]): string =>
  draft.random.chance(0.3) ? printing(draft) : draft.random.pick(draft.random.chance(0.15) ? SURROUNDINGS : others);

function guard(draft: Draft): string {
  const { random } = draft;
  if (random.chance(0.5)) return place(draft, 'var', ANYTHING);
  draft.files.push({ path: 'there.txt', kind: 'file' });
  return random.pick(['@DIR@/made', '@DIR@/*.txt', '@DIR@/th?re.[a-z]xt', '@DIR@/*.no', 'there.txt']);
}

const shared: Hints = {
  // The login has no locale, unless a case's environment gives one. Otherwise ssh would bring the controller's.
  host: { setup: 'sed -i /^AcceptEnv/d /etc/ssh/sshd_config' },
  start({ random, keywords }) {
    if (random.chance(0.25)) keywords.environment = { MINE: random.pick(['mine', 'a b', '$HOME', "it's", 7]) };
  },
  values: {
    chdir: (draft) =>
      draft.random.chance(0.6)
        ? spelling(draft, '.')
        : place(draft, 'work', { folder: 3, folderLink: 3, absent: 1, file: 1 }),
    creates: guard,
    removes: guard,
    stdin: ['text', 'two\nlines\n', '', 'é'],
    executable: ['/bin/bash', '/bin/sh', 'bash'],
  },
  chances: { cmd: 1, creates: 0.2, removes: 0.15, chdir: 0.3, executable: 0.15, decrypt: 0.04 },
  volatileFields: /^result\.(start|end|delta)$/,
};

export const commandHints: Record<string, Hints> = {
  command: {
    ...shared,
    values: {
      ...shared.values,
      cmd: (draft) => commandOf(draft, [...PROGRAMS, ...SHELL_CODE.slice(0, 5).map((code) => `sh -c '${code}'`)]),
      argv: ({ random }) => ['printf', '[%s]', ...random.several(1, 3, () => random.pick([...WORDS, 7, true]))],
    },
    chances: { ...shared.chances, argv: 0.25, executable: 0.03 },
    finish({ args, random }) {
      if (args.argv && random.chance(0.95)) delete args.cmd;
    },
  },
  shell: {
    ...shared,
    values: { ...shared.values, cmd: (draft) => commandOf(draft, [...PROGRAMS, ...SHELL_CODE, ...SHELL_CODE]) },
  },
  raw: {
    ...shared,
    values: {
      ...shared.values,
      cmd: (draft) =>
        commandOf(
          draft,
          [...PROGRAMS, ...SHELL_CODE].filter((code) => !READS_INPUT.includes(code)),
        ),
    },
    overSsh: true,
    onlyInOneLine: true,
  },
  script: {
    ...shared,
    values: {
      ...shared.values,
      cmd({ random, controllerFiles }) {
        const code = random.pick([
          'printf "[%s]" "$@"',
          'printf "[%s]" "$@"',
          'pwd',
          random.pick(SURROUNDINGS),
          'echo "$MINE"',
          'echo x >>@DIR@/log',
          'echo no >&2; exit 3',
        ]);
        const name = random.pick(['run.sh', 'run.sh', 'my run.sh']);
        controllerFiles.push({
          path: name,
          kind: 'file',
          content: `${random.pick(['#!/bin/sh\n', '#!/bin/bash\n', ''])}${code}\n`,
        });
        return [`'@CONTROLLER@/${name}'`, ...random.several(0, 2, () => random.pick(WORDS))].join(' ');
      },
    },
  },
};
