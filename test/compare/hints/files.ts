// The modules that make, describe and find paths.
import type { Json } from '../case.ts';
import type { Hints } from '../draft.ts';
import { ANYTHING, MOSTLY_FILES, modeFor, type Odds, place, spelling, treeAt, withAttributes } from './scenery.ts';

const TIMES = ['now', 'preserve', '202001021530.45', '201912312359.00'];
const FOLDERS: Odds = { absent: 4, noParent: 3, folder: 5, folderLink: 1 };
const LINKS: Odds = { absent: 6, link: 3, folderLink: 1, brokenLink: 1, file: 1 };
/** Each with what it is usually asked of. */
const STATES: [string, Odds][] = [
  ['directory', FOLDERS],
  ['directory', FOLDERS],
  ['directory', FOLDERS],
  ['absent', ANYTHING],
  ['file', MOSTLY_FILES],
  ['touch', { absent: 3, file: 2, link: 1 }],
  ['link', LINKS],
  ['link', LINKS],
  ['hard', { absent: 4, hard: 1, file: 1 }],
];
const OF_THIS_DISK = /\.(inode|dev|[acm]time|version|blocks|block_size)$/;

type Described = Record<string, Json>;

function forgetFolderSize(described: Described): void {
  if (described.isdir) described.size = 0;
}

export const fileHints: Record<string, Hints> = {
  file: withAttributes({
    start(draft) {
      const { random, args } = draft;
      const [state, odds] = random.pick(STATES);
      if (random.chance(0.9)) args.state = state;
      args.path = place(draft, 'srv', random.chance(0.7) ? odds : ANYTHING) + (random.chance(0.05) ? '/' : '');
    },
    values: {
      src(draft) {
        if (!['link', 'hard'].includes(String(draft.args.state)) && draft.random.chance(0.95)) return undefined;
        return draft.random.chance(0.12) ? 'real' : place(draft, 'opt', { file: 8, folder: 2, absent: 1, link: 1 });
      },
      recurse: ({ args, random }) => (args.state === 'directory' || random.chance(0.1) ? true : undefined),
      access_time: TIMES,
      modification_time: TIMES,
      access_time_format: ['%Y%m%d%H%M.%S', '%Y%d%m%H%M.%S'],
      modification_time_format: ['%Y%m%d%H%M.%S', '%Y%d%m%H%M.%S'],
    },
    chances: {
      state: 0,
      src: 0.95,
      force: 0.35,
      follow: 0.3,
      recurse: 0.35,
      mode: 0.55,
      access_time_format: 0.03,
      modification_time_format: 0.03,
    },
    tidy({ diff }) {
      const content = ((diff as Described)?.before as Described)?.path_content ?? {};
      for (const paths of Object.values(content)) paths.sort();
    },
    // The time of the call, or one that a read has moved.
    volatileFields: /^result\.diff\.(before|after)\.[am]time$/,
  }),
  tempfile: withAttributes({
    values: {
      path: (draft) => place(draft, 'tmp', { folder: 8, folderLink: 2, absent: 1, file: 1 }),
      prefix: ['build.', 'two words.', '.', '-x.'],
      suffix: ['.tmp', '.a b', ''],
    },
    chances: { path: 0.85, state: 0.6 },
    volatile: [/(?<=(ansible|build|words|-x|\/)\.)\w{8}(?!\w)/g, /(?<=remote module )\(.*\)/g],
  }),
  stat: {
    values: {
      path: (draft) => place(draft, 'srv', ANYTHING) + draft.random.pick([...Array(12).fill(''), '/', '/below']),
    },
    volatileFields: OF_THIS_DISK,
    tidy: ({ stat = {} }) => forgetFolderSize(stat as Described),
  },
  slurp: { values: { src: (draft) => place(draft, 'etc', MOSTLY_FILES) } },
  find: {
    values: {
      paths(draft) {
        draft.files.push(...treeAt(draft.random, 'top'), ...treeAt(draft.random, 'top/inner'));
        const top = spelling(draft, draft.random.pick(['top', 'top', 'top/']));
        return draft.random.chance(0.7) ? top : [top, place(draft, 'srv', ANYTHING)];
      },
      patterns: ['*.conf', ['*.txt', 'data*'], '*.conf,*.db', '^app.*', '[a-d]*', '.*', 'sub'],
      excludes: ['*.conf', ['sub', 'data.db'], 'a.*'],
      contains: ['port', '.*web', '^name=web$', '80$'],
      age: ['1d', '-1d', '52w', '90000'],
      size: ['1', '-20', '10b', '-1k'],
      mode: modeFor,
      encoding: ['utf-8', 'latin-1'],
      // Which matches come first is the file system's affair, so a limit is only ever wrong or never reached.
      limit: [0, 100],
      // A read moves a file's access time.
      age_stamp: ['mtime', 'ctime'],
    },
    chances: { recurse: 0.6, file_type: 0.5, patterns: 0.35, limit: 0.05, mode: 0.08 },
    volatileFields: OF_THIS_DISK,
    tidy({ files = [] }) {
      (files as Described[]).sort((a, b) => String(a.path).localeCompare(String(b.path))).forEach(forgetFolderSize);
    },
  },
};
