// The modules that bring content to a host, or from it.
import type { Random } from '../../safety/generated/random.ts';
import type { Entry } from '../case.ts';
import type { Draft, Hints } from '../draft.ts';
import {
  fileAt,
  folderAt,
  MOSTLY_FILES,
  modeFor,
  type Odds,
  onController,
  place,
  spelling,
  textOf,
  treeAt,
  withAttributes,
} from './scenery.ts';

const FILE_DESTINATIONS: Odds = {
  file: 8,
  absent: 8,
  noParent: 1,
  folder: 2,
  link: 2,
  folderLink: 1,
  brokenLink: 1,
  hard: 1,
};
const FOLDER_DESTINATIONS: Odds = { folder: 10, absent: 4, noParent: 1, folderLink: 2, file: 1 };
const SAME_TEXT = 'port=80\n';
const TEMPLATES = [
  ...[SAME_TEXT, '', 'host={{ inventory_hostname }}', 'a\r\nb\r\n', 'caf\xc3\xa9 {{ 1 + 1 }}\n\n', '{{ [1, "a"] }}\n'],
  ...[
    '{% for n in [1, 2] %}\n  {% if n %}\nn={{ n }}\n  {% endif %}\n{% endfor %}\n',
    '{# note #}\n[[ 1 ]] <% if 1 %>x<% endif %>\n',
  ],
  ...['#jinja2: trim_blocks: False\n{% if 1 %}\nx\n{% endif %}\n', '{{ missing }}\n', '{{ none }}'],
];

function slashAtTimes({ random }: Draft, path: string, chance: number): string {
  return random.chance(chance) ? `${path}/` : path;
}

/** Puts the entries on the side that `remote_src` names, and gives the path of the first. */
function source(draft: Draft, entries: Entry[], isRemote: unknown): string {
  const { path } = entries[0] as Entry;
  if (isRemote) draft.files.push(...entries);
  else onController(draft, entries);
  return isRemote ? spelling(draft, path) : `${draft.random.pick(['@CONTROLLER@', '@ID@'])}/${path}`;
}

function fileDestination(draft: Draft): string {
  const content = draft.random.chance(0.4) ? SAME_TEXT : undefined;
  return slashAtTimes(draft, place(draft, 'etc', FILE_DESTINATIONS, content), 0.1);
}

const DELIVERY = {
  dest: fileDestination,
  mode: (draft: Draft) => (draft.random.chance(0.15) ? 'preserve' : modeFor(draft)),
  directory_mode: modeFor,
  checksum: ['6a4b0e2ce0b4d1ac1f4a4b0e2ce0b4d1ac1f4a4b', ''],
};

function membersOf(random: Random, isZip: boolean): Entry[] {
  const prefix = isZip ? '' : random.pick(['', '', './']);
  const members = [...treeAt(random, 'pkg').slice(random.chance(0.8) ? 0 : 1), fileAt(random, 'app.conf')];
  return members.map((member) => ({
    ...member,
    path: prefix + member.path,
    acl: undefined,
    owner: member.owner && random.pick(['4200:4200', '1:4', '4321:4321']),
    mtime: 1_500_000_000,
  }));
}

/** An option as people write it in a list of them. */
function rsyncOption(random: Random): string {
  const [name, value] = random.pick([
    ['--exclude', '*.db'],
    ['--exclude', 'two words.txt'],
    ['--exclude', 'sub/'],
    ['--filter', '- *.conf'],
    ['--chmod', 'F600'],
    ['--chown', 'daemon:adm'],
  ]);
  const quote = random.pick(value?.includes(' ') ? ["'", '"'] : ['', '', "'", '"']);
  return random.chance(0.25)
    ? random.pick(['--no-motd', '--omit-dir-times', ''])
    : `${name}${random.pick('== ')}${quote}${value}${quote}`;
}

export const transferHints: Record<string, Hints> = {
  copy: withAttributes({
    values: DELIVERY,
    chances: {
      src: 0,
      content: 0,
      remote_src: 0,
      checksum: 0.03,
      decrypt: 0.04,
      follow: 0.2,
      backup: 0.2,
      directory_mode: 0.2,
    },
    start(draft) {
      const { random, args } = draft;
      const what = random.pick(['content', 'file', 'file', 'tree', 'tree']);
      if (what === 'content') {
        args.content = random.pick([
          SAME_TEXT,
          SAME_TEXT,
          '',
          'no end',
          'café\r\n',
          42,
          true,
          { b: 1, a: [null] },
          ['x'],
        ]);
        return;
      }
      if (random.chance(0.5)) args.remote_src = true;
      const file = fileAt(random, 'source', random.chance(0.4) ? SAME_TEXT : textOf(random));
      const entries = what === 'tree' ? treeAt(random, 'source') : [file];
      if (random.chance(0.1)) entries.unshift({ path: 'alias', kind: 'link', target: 'source' });
      args.src = slashAtTimes(draft, source(draft, entries, args.remote_src), what === 'tree' ? 0.5 : 0);
      if (what === 'tree') args.dest = slashAtTimes(draft, place(draft, 'srv', FOLDER_DESTINATIONS), 0.4);
    },
  }),
  template: withAttributes({
    values: {
      ...DELIVERY,
      src: (draft) => source(draft, [fileAt(draft.random, 'app.j2', draft.random.pick(TEMPLATES))], false),
      output_encoding: ['utf-8', 'latin-1', 'utf-16', 'cp1252', 'ascii'],
      variable_start_string: ['[['],
      variable_end_string: [']]'],
      block_start_string: ['<%'],
      block_end_string: ['%>'],
      comment_start_string: ['<#'],
      comment_end_string: ['#>'],
    },
    finish({ args }) {
      for (const tag of ['variable', 'block', 'comment'])
        if (!(`${tag}_start_string` in args)) delete args[`${tag}_end_string`];
    },
    chances: {
      checksum: 0.03,
      remote_src: 0.02,
      follow: 0.2,
      backup: 0.2,
      trim_blocks: 0.2,
      lstrip_blocks: 0.2,
      newline_sequence: 0.2,
    },
  }),
  assemble: withAttributes({
    values: {
      dest: (draft) => place(draft, 'etc', FILE_DESTINATIONS),
      delimiter: ['# ---', '\\n', '--\n', 'a\\tb', '', 'é'],
      regexp: ['\\.conf$', '^d', 'nowhere', 'a'],
    },
    chances: { remote_src: 0, delimiter: 0.4, regexp: 0.25, ignore_hidden: 0.3, backup: 0.2 },
    start(draft) {
      const { random, args } = draft;
      if (random.chance(0.5)) args.remote_src = random.chance(0.3);
      const entries = random.chance(0.95) ? treeAt(random, 'parts') : [fileAt(random, 'parts')];
      args.src = slashAtTimes(draft, source(draft, entries, args.remote_src ?? true), 0.2);
    },
  }),
  fetch: {
    values: {
      src: (draft) => place(draft, 'etc', MOSTLY_FILES, draft.random.chance(0.5) ? SAME_TEXT : undefined),
      dest(draft) {
        const { random } = draft;
        onController(draft, [folderAt(random, 'saved'), fileAt(random, 'saved/app.conf', SAME_TEXT)]);
        const name = random.pick(['saved', 'saved/', 'saved/app.conf', 'new/deeper', 'new/', 'two words']);
        return `${random.pick(['@CONTROLLER@', '@ID@'])}/${name}`;
      },
    },
    chances: { flat: 0.6 },
  },
  unarchive: withAttributes({
    values: {
      dest: (draft) => slashAtTimes(draft, place(draft, 'opt', { folder: 16, folderLink: 2, absent: 1, file: 1 }), 0.2),
      creates: ({ args, random }) => `${args.dest}/${random.pick(['app.conf', 'pkg', 'nothing'])}`,
      include: [['app.conf'], ['pkg/app.conf'], ['pkg'], ['nothing']],
      exclude: [['app.conf'], ['*.db'], ['pkg/sub'], ['pkg/sub/*', 'nothing']],
      extra_opts: ({ args, random }) =>
        random.pick(
          String(args.src).endsWith('zip')
            ? [['-j'], []]
            : [['--strip-components=1'], ['--no-same-owner'], ['--transform', 's/pkg/app/']],
        ),
      io_buffer_size: [1024],
    },
    chances: { remote_src: 0, copy: 0, list_files: 0.3, extra_opts: 0.2 },
    start(draft) {
      const { random, args } = draft;
      const format = random.pick(['tar', 'gz', 'gz', 'bz2', 'xz', 'zip', 'zip'] as const);
      const path = format === 'tar' || format === 'zip' ? `pkg.${format}` : `pkg.tar.${format}`;
      const isRemote = random.chance(0.5);
      if (isRemote) Object.assign(args, random.chance(0.9) ? { remote_src: true } : { copy: false });
      args.src = source(
        draft,
        [{ path, kind: 'archive', format, members: membersOf(random, format === 'zip') }],
        isRemote,
      );
    },
    volatileFields: /^result\.(extract_results\.(out|err)|diff\.prepared)$/,
  }),
  synchronize: {
    values: {
      rsync_opts: ({ random }) => random.several(1, 2, () => random.several(1, 2, () => rsyncOption(random)).join(' ')),
      rsync_path: ['rsync', '/usr/bin/rsync', 'nice rsync'],
      rsync_timeout: [0, 60],
      dest_port: [22],
      link_dest: [['@DIR@/old']],
      private_key: () => undefined,
    },
    // Without the user, or the lab's known hosts, ssh would look in the home of whoever runs the tests.
    chances: { mode: 0, rsync_opts: 0.5, delete: 0.4, set_remote_user: 0, verify_host: 0, link_dest: 0.04 },
    start(draft) {
      const { random, args } = draft;
      const pulls = random.chance(0.25);
      const entries = random.chance(0.85) ? treeAt(random, 'source') : [fileAt(random, 'source')];
      args.src = slashAtTimes(draft, source(draft, entries, pulls), entries.length > 1 ? 0.6 : 0);
      const older = random.chance(0.7) ? treeAt(random, 'site') : [folderAt(random, 'other')];
      source(
        draft,
        older.map((entry) => ({ ...entry, mtime: 1_500_000_000 })),
        !pulls,
      );
      args.dest = slashAtTimes(draft, pulls ? '@CONTROLLER@/site' : spelling(draft, 'site'), 0.5);
      if (pulls) args.mode = 'pull';
    },
    finish({ args, files, controllerFiles }) {
      args.use_ssh_args = true;
      // rsync compares the times of folders, which filling them has moved, so they are set again.
      for (const entries of [files, controllerFiles])
        entries.push(...entries.filter(({ kind }) => kind === 'directory'));
    },
    tidy(result) {
      // Two processes of rsync print these lines, in any order.
      const sorted = (text: unknown): string[] => String(text).split('\n').sort();
      if (result.msg) result.msg = sorted(result.msg);
      if (Array.isArray(result.stdout_lines)) result.stdout_lines.sort();
      if (result.diff) result.diff = { prepared: sorted((result.diff as { prepared?: string }).prepared) };
    },
    overSsh: true,
    volatile: [/\/\S*\/project-\w+/g],
    volatileFields: /^result\.cmd$/,
  },
};
