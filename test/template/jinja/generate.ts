// Makes templates at random from Jinja's grammar, mostly well typed so that few of them merely fail.
import { PythonRandom } from '../../../src/values/random.ts';

export const VARIABLES = {
  n: 7,
  word: 'Kube-vip 1',
  padded: '  a b\tc ',
  wide: 'Zü 😀x',
  nums: [3, 1, 2, 3],
  names: ['pear', 'Apple', ''],
  map: { b: 1, a: 2 },
  nil: null,
};

/** `<kind>` stands for another piece of that kind. The first list of a kind ends the recursion. */
const GRAMMAR: Record<string, [string[], string[]]> = {
  int: [
    ['0', '1', '2', '3', '-1', '-4', '10', 'n', '0x1f', '1_0', 'map.a', "map['b']", 'nums.0', 'true'],
    [
      '<int> <arithmetic> <int>',
      '(<int> <arithmetic> <int>)',
      '-<int>',
      '(<int>) ** 2',
      '(<list>) | length',
      '(<text>) | length',
      '(<text>).<search>(<text>)',
      '(<text>).<search>(<text>, <int>)',
      '(<text>).<search>(<text>, <int>, <int>)',
      '(<list>).count(<any>)',
      'nums.index(3, <int>)',
      'nums[<int>]',
      '(<int> if <any> else <int>)',
      '((18446744073709551616 <arithmetic> <int>) % 97)',
    ],
  ],
  float: [
    ['0.5', '-2.25', '1e3', '2.0', '1.5e-7', '0.1', '1e16'],
    ['<float> <arithmetic> <int>', '(<int> <arithmetic> <float>)', '<int> / <int>', '2 ** -(<int> % 5)', '-<float>'],
  ],
  text: [
    ["''", "'a'", '"b c"', "'a,b,,a'", "','", "'-'", "'12'", 'word', 'padded', 'wide', "'x\\ty\\n'", "'it\\'s' 'A'"],
    [
      '<text> ~ (<any>)',
      '<text> + <text>',
      '(<text>) * (<int> % 3)',
      '(<text>)<slice>',
      '(<text>)[<int>]',
      '(<text>).<textual>()',
      '(<text>).<trimming>(<text>)',
      '(<text>).<padding>(<int> % 14)',
      '(<text>).replace(<text>, <text>)',
      '(<text>).replace(<text>, <text>, <int> % 3)',
      '(<text>).join(names)',
      "'%s|%5s' % (<any>, <any>)",
      "'{}-{!r}'.format(<any>, <any>)",
      '<text> | upper',
      '(<any>) | string',
    ],
  ],
  list: [
    ['[]', 'nums', 'names', '[1, [2]]', "['a', none, 1.0,]", 'map | list'],
    [
      '[<any>, <any>]',
      '<list> + <list>',
      '(<list>) * (<int> % 3)',
      '(<list>)<slice>',
      '(<text>).<splitting>()',
      '(<text>).<splitting>(<text>)',
      '(<text>).<splitting>(<text>, <int> % 3)',
      '(<text>).<splitting>(none, <int> % 3)',
      '(<text>).splitlines()',
      'range(<int> % 9, <int> % 9, <int> % 5 - 2) | list',
      '(<dict>).items() | list',
      '(<dict>).values() | list',
    ],
  ],
  dict: [
    ['{}', 'map'],
    ['{<text>: <any>, <int>: <any>}', 'dict(<dict>, z=<any>)', 'dict(**map)'],
  ],
  bool: [
    ['true', 'False', 'missing is defined', 'nil is none', 'map.z is undefined'],
    [
      '<int> <comparison> <int>',
      '<int> <comparison> <float> <comparison> <int>',
      '<text> <comparison> <text>',
      '<list> <comparison> <list>',
      '(<any>) == (<any>)',
      '<text> in <text>',
      '(<any>) not in <list>',
      '<text> in <dict>',
      'not <any>',
      '<int> is odd',
      '<int> is not divisibleby 3',
      '(<text>).<predicate>()',
      '(<text>).<edge>(<text>)',
      '(<text>).<edge>((<text>, <text>), <int>)',
    ],
  ],
  any: [
    ['<int>', '<float>', '<text>', '<list>', '<bool>', 'none'],
    [
      ...['<int>', '<float>', '<text>', '<list>', '<bool>', '<dict>'].flatMap((kind) => [kind, kind]),
      '<any> and <any>',
      '<any> or <any>',
      '(<any> if <bool> else <any>)',
      '(<any>, <any>)',
      '(<text>).<parting>(<text>)',
      '(<dict>).get(<text>, <any>)',
      '(<list>)[<int>] | default(<any>)',
      '(<any>) <arithmetic> (<int> % 4)',
    ],
  ],
  body: [
    ['x', '<space>y<space>', '<space>', '{{ v }}', '{{ v | default(0) }}', '{#<sign> note <sign>#}', '{ % }}'],
    [
      '<body><body>',
      '<body><body><body>',
      '<space>{{<minus> <any> <minus>}}<space>',
      '<open>if <any><close><body><open>elif <any><close><body><open>else<close><body><open>endif<close>',
      '<open>for v in <list><close><body>{{ loop.<loop> }}<open>else<close><body><open>endfor<close>',
      '<open>for v in <list> if v<close>{{ loop.<loop> }}<body><open>endfor<close>',
      '<open>for k, v in (<dict>).items()<close>{{ k }}<body><open>endfor<close>',
      '<open>for v in nums<close><body>{% if <bool> %}{% <leave> %}{% endif %}{{ v }}<open>endfor<close>',
      '<open>set v = <any><close><body>{{ v }}',
      '<open>set v<close><body><open>endset<close>({{ v }})',
      '<open>with v = <any><close><body><open>endwith<close>',
      '<open>filter upper<close><body><open>endfilter<close>',
      '<open>macro m(a, v=<int>)<close>{{ a }}<body><open>endmacro<close>{{ m(<any>) }}{{ m(1, v=<any>) }}',
      '<space>{%<sign> raw <minus>%}<space>{{ a }}<open>endraw<close>',
      '{% set l = (<list>)[:] %}{% do l.<change> %}{{ l }}',
    ],
  ],
};

const WORDS: Record<string, string[]> = {
  arithmetic: ['+', '-', '*', '//', '%'],
  comparison: ['==', '!=', '< ', '<=', '> ', '>='],
  search: ['find', 'rfind', 'count'],
  textual: ['lower', 'upper', 'title', 'capitalize', 'swapcase', 'strip', 'lstrip', 'rstrip', 'expandtabs', 'casefold'],
  trimming: ['strip', 'lstrip', 'rstrip', 'removeprefix', 'removesuffix'],
  padding: ['center', 'ljust', 'rjust', 'zfill'],
  splitting: ['split', 'rsplit'],
  parting: ['partition', 'rpartition'],
  edge: ['startswith', 'endswith'],
  predicate: ['isdigit', 'isalpha', 'isalnum', 'isspace', 'islower', 'isupper', 'istitle', 'isascii', 'isidentifier'],
  slice: ['[<int>:]', '[:<int>]', '[<int>:<int>]', '[::<int>]', '[<int>:<int>:<int>]'],
  loop: ['index', 'index0', 'revindex', 'first', 'last', 'length', "previtem | default('-')", "cycle('a', 'b')"],
  change: ['append(<any>)', 'extend(<list>)', 'insert(<int> % 9 - 4, 0)', 'pop()', 'reverse()', 'sort()', 'remove(3)'],
  leave: ['break', 'continue'],
  space: ['', '', ' ', '\n', '\n  ', '  \n', '\n\n', '\r\n\t'],
  sign: ['', '', '-', '+'],
  minus: ['', '', '-'],
  open: ['<space>{%<sign> '],
  close: [' <sign>%}<space>'],
};

export interface Generated {
  template: string;
  trimBlocks: boolean;
  lstripBlocks: boolean;
}

export function generate(seed: number, count: number): Generated[] {
  const random = new PythonRandom(BigInt(seed));
  const expand = (pattern: string, depth: number): string =>
    pattern.replace(/<([a-z]+)>/g, (_, kind: string) => {
      const [ends, goesOn] = GRAMMAR[kind] ?? [WORDS[kind], WORDS[kind]];
      return expand(random.choice(depth > 0 && random.below(5n) > 0n ? goesOn : ends), depth - 1);
    });
  return Array.from({ length: count }, (_, index) => ({
    template: index % 3 === 0 ? `{% set v = 0 %}${expand('<body>', 3)}.` : expand('={{ <any> }}.', 4),
    trimBlocks: random.choice([true, false]),
    lstripBlocks: random.choice([true, false]),
  }));
}
