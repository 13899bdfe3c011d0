// The modules that edit a file's text.
import type { Random } from '../../safety/generated/random.ts';
import type { Hints } from '../draft.ts';
import { LINES, MOSTLY_FILES, place, textOf, withAttributes } from './scenery.ts';

const PATTERNS = [
  '^port',
  '^#?port\\s*=',
  'name=(\\w+)',
  '^(\\w+)=(.*)$',
  'yes$',
  '80',
  '^$',
  'nowhere',
  '(?i)LISTEN',
  'é',
  '\\s+$',
];
const NEW_LINES = [
  'port=80',
  'port=443',
  'name=web',
  'new line',
  '',
  'trailing ',
  'a\\b',
  'café=2',
  'one\ntwo',
  'ended\n',
  8080,
];
const INI_LINES = [
  ...[
    '[main]',
    '[main]',
    '[other]',
    '[ main ]',
    '  [other]',
    '[main] ; note',
    'port = 80',
    'port=80',
    'port = 81',
    '#port = 22',
  ],
  ...['; port=23', '  name = web', 'name =', 'flag', 'portal = 1', 'Port = 1', '', '', '# comment'],
];

function textWithBlock(random: Random): string {
  const some = (): string[] => random.several(0, 3, () => random.pick(LINES));
  const [begin, end] = ['# BEGIN ANSIBLE MANAGED BLOCK', '# END ANSIBLE MANAGED BLOCK'];
  const block = random.pick([
    [],
    [],
    [],
    [begin, 'one', 'two', end],
    [begin, 'old', end],
    [begin],
    [end, 'old', begin],
  ]);
  return textOf(random, [...some(), ...block, ...some()]);
}

export const editingHints: Record<string, Hints> = {
  lineinfile: withAttributes({
    values: {
      path: (draft) => place(draft, 'etc', MOSTLY_FILES),
      line: ({ random, args }) => random.pick(args.backrefs ? ['\\1=new', '\\g<0> # seen', 'port=1'] : NEW_LINES),
      regexp: PATTERNS,
      search_string: ['port', 'a.b*c', '=web', 'nowhere', ''],
      insertafter: [...PATTERNS, 'EOF', 'BOF'],
      insertbefore: [...PATTERNS, 'BOF', 'EOF'],
    },
    chances: {
      line: 0.95,
      regexp: 0.45,
      state: 0.4,
      insertafter: 0.3,
      insertbefore: 0.3,
      firstmatch: 0.25,
      create: 0.35,
      backrefs: 0,
    },
    start({ random, args }) {
      if (random.chance(0.15)) Object.assign(args, { backrefs: true, regexp: random.pick(PATTERNS) });
    },
  }),
  blockinfile: withAttributes({
    values: {
      path: (draft) => place(draft, 'etc', MOSTLY_FILES, textWithBlock(draft.random)),
      block: [
        'one\ntwo\n',
        'one\ntwo',
        'single',
        '',
        '\n',
        '  indented\n\nafter a blank\n',
        'café \\1',
        'dos\r\nlines\r\n',
      ],
      marker: ['<!-- {mark} -->', '# {mark} ANSIBLE MANAGED BLOCK', '## {mark} {mark}', '# no mark'],
      marker_begin: ['START', 'BEGIN'],
      marker_end: ['STOP', 'END'],
      insertafter: [...PATTERNS, 'EOF', 'BOF', '(?m)^port.*\\n^name'],
      insertbefore: [...PATTERNS, 'BOF', 'EOF', '(?m)^name'],
    },
    chances: {
      block: 0.9,
      state: 0.3,
      insertafter: 0.3,
      insertbefore: 0.3,
      create: 0.35,
      append_newline: 0.25,
      prepend_newline: 0.25,
    },
  }),
  replace: withAttributes({
    values: {
      path: (draft) => place(draft, 'etc', MOSTLY_FILES),
      regexp: [...PATTERNS, '\\n', '.*', '\\d+', '(?P<key>\\w+) ?='],
      replace: ['new', '', '\\1', '\\g<0>\\g<0>', 'a\\nb', 'é', '$1 &', 'C:\\\\dir'],
      after: ['port', 'name=\\w+', '^#', '\\n', 'port|name', 'nowhere'],
      before: ['name', 'port.*', '80$', '\\n', 'port|name', 'nowhere'],
    },
    chances: { replace: 0.85, after: 0.25, before: 0.25 },
  }),
  ini_file: withAttributes({
    values: {
      path(draft) {
        const lines = draft.random.several(0, 9, () => draft.random.pick(INI_LINES));
        return place(draft, 'etc', MOSTLY_FILES, textOf(draft.random, lines));
      },
      section: ['main', 'main', 'main', 'other', 'new', ' main ', ''],
      option: ['port', 'port', 'port', 'name', 'flag', 'new.key'],
      value: ['80', '81', 'web', '', 'two words', 443, 'café'],
      values: [['80', '81'], ['82'], ['81', '81', '83'], []],
      section_has_values: [
        [{ option: 'port', value: '80' }],
        [{ option: 'port', values: ['80', '81'] }],
        [{ option: 'name' }],
      ],
    },
    chances: {
      section: 0.85,
      option: 0.9,
      value: 0.85,
      values: 0.3,
      state: 0.4,
      exclusive: 0.35,
      allow_no_value: 0.12,
    },
  }),
};
