import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TextSearch } from '../../src/engine/secrecy/text-search.ts';
import { keepKnownWords } from '../../src/engine/secrecy/words.ts';
import { UserError } from '../../src/errors.ts';
import { authored } from '../../src/values/data.ts';
import { SECRET, setTraced, traced } from '../../src/values/origin.ts';
import { repr } from '../../src/values/python.ts';
import { templarWith } from '../template/templar-with.ts';

/** Each takes text to text, with `@` for its input. */
const STEPS = `@ | b64encode
  @ | hash('sha256')
  @ | upper
  @ | reverse
  @ | urlencode
  @ | quote
  @ | to_json
  @ | list | join('.')
  @ | indent(2, true)
  @ | comment
  @ | wordwrap(5)
  @ | regex_replace('(.)', '\\\\1 ')
  @ | regex_findall('..') | join
  @ | list | map('upper') | join
  @ | batch(3) | map('join') | join(' ')
  @ | checksum | int(base=16) | string
  (@ | checksum | int(base=16) % 99991 * 1.5) | string
  @[2:]
  @[::-1]
  @.split(':')[0]
  @.replace(':', '=')
  'a ' ~ @
  @ + ' z'
  '<%s>' % @
  '<%s>' | format(@)
  '<{}>'.format(@)
  ','.join(['a', @])
  'a-b' | replace('-', @)
  nothing | default(@)
  true | ternary(@, 'no')
  (@ or 'no')
  {'k': @}.k
  {'k': @}.get('k')
  {'k': @} | to_nice_yaml(width=8)
  {'k': [@, 1]} | to_nice_json
  {'k': @} | string
  {@: 1} | first
  {@: 1} | to_json
  ({@: 1} | dict2items)[0].key
  ({'k': @} | to_json | from_json).k
  ({'k': [{'n': @}]} | to_yaml | from_yaml).k[0].n
  ([{'k': [@]} | to_yaml] | map('from_yaml') | first).k[0]
  ({@: 1} | to_json | from_json).keys() | first
  ({'a': 1} | combine({'k': @})).k
  ({'a': {'b': 1}} | combine({'a': {'k': @}}, recursive=true)).a.k
  ([{'key': 'k', 'value': @}] | items2dict).k
  [{'key': @, 'value': 1}] | items2dict | list | first
  ({'a': 1, 'k': @}.items() | list)[1][1]
  ({'a': 1, 'k': @} | dictsort)[1][1]
  [{'n': @}, {'n': 'b'}] | map(attribute='n') | first
  ([{'n': @}] | groupby('n'))[0].grouper
  ([{'n': @}] | rekey_on_member('n')) | first
  [[{'a': 'b'}], [@]] | flatten | last
  (['a'] | zip([@]) | list)[0][1]
  (['a'] | product([@]) | list)[0][1]
  (['a'] + [@]) | last
  ([@] * 2)[1]
  ['a', @][1:] | first
  ['k'] | map('extract', {'k': @}) | first
  dict(k=@).k
  dict([['k', @]]).k
  namespace(k=@).k
  cycler(@).next()
  lookup('list', @) | join
  query('flattened', [{'a': 'b'}, [@]]) | last
  query('dict', {'k': @})[0].value
  query('together', ['a'], [@])[0][1]
  lookup('vars', 'nothing', default=@)
  lookup('env', 'NO_SUCH_NAME', default=@)
  digits[(@ | checksum)[0]]
  digits.get((@ | checksum)[0])
  '0123456789abcdef'[(@ | checksum)[0] | int(base=16)]
  digits | list | select('eq', (@ | checksum)[0]) | first`.split(/\n\s*/);

const FRAMES = [
  '{{ @ }}',
  'before {{ @ }} after\n',
  "{{ {'k': [@]} }}",
  '{% set x %}{{ @ }}{% endset %}{{ x | lower }}',
  '{% macro m(x) %}[{{ x }}]{% endmacro %}{{ m(@) }}',
  '{% for part in [@, 1] %}{{ part }},{% endfor %}',
  '{% set l = [] %}{% set _ = l.append(@) %}{{ l }}',
  "{% set d = {'l': []} %}{% set _ = d.l.append(@) %}{{ 'x' ~ d }}",
  '{% set n = namespace() %}{% set n.x = @ %}a {{ n.x }}',
  'a {{ namespace(x=@) }}',
  '{% filter upper %}a {{ @ }}{% endfilter %}',
];

const DIGITS = `digits: {${[...'0123456789abcdef'].map((digit) => `'${digit}': d${digit}`)}}`;

async function outcome(template, secret, { classic, isMarked = true, how }) {
  const { templar, variables } = templarWith(DIGITS, { classic });
  setTraced(variables, 's', traced(secret, isMarked ? SECRET : 0));
  try {
    return repr(await templar[how](authored(template)));
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

const chain = (steps, frame) =>
  frame.replace('@', () => steps.reduce((inner, step) => step.replace('@', () => `(${inner})`), 's'));

async function check(template, classic) {
  const secrets = ['Xq7wLk:9fZp2', 'Hm3vRt:4cYn8'];
  const [exact, unmarked] = await Promise.all(
    [true, false].map((isMarked) => outcome(template, secrets[0], { classic, isMarked, how: 'render' })),
  );
  expect(exact, template).toBe(unmarked);
  const shown = await Promise.all(secrets.map((secret) => outcome(template, secret, { classic, how: 'display' })));
  if (!shown.includes(undefined)) expect(shown[0], template).toBe(shown[1]);
  return exact;
}

test.each([false, true])(
  'what is shown of each computation is the same for any secret (classic: %s)',
  async (classic) => {
    for (const step of STEPS) expect(await check(chain([step], FRAMES[1]), classic), step).toBeDefined();
  },
);

test('so it is for chains of them, and the values are exact', async () => {
  const steps = fc.array(fc.constantFrom(...STEPS), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(steps, fc.constantFrom(...FRAMES), fc.boolean(), async (chosen, frame, classic) => {
    await check(chain(chosen, frame), classic);
  });
  await fc.assert(property, { seed: 12, numRuns: Number(process.env.CHAINS ?? 200) });
});

test.each([
  ['user={{ "ops" }} password={{ s | b64encode }}', "'user=ops password=********'"],
  ["{{ 'postgres://app:' ~ s ~ '@db' }}", "'postgres://app:********@db'"],
  ["{{ {'port': 80, 'word': s} | to_json }}", `'{"port": 80, "word": "********"}'`],
  [
    "{{ {'port': 80} | combine({'word': s}) | dict2items }}",
    "[{'key': 'port', 'value': 80}, {'key': 'word', 'value': '********'}]",
  ],
  ["{{ query('dict', {'port': 80, 'word': s}) | map(attribute='value') | list }}", "[80, '********']"],
  ['{{ s | length > 3 }}', 'True'],
])('%s shows what is no secret', async (template, shown) => {
  expect(await outcome(template, 'Xq7wLk', { classic: false, how: 'display' })).toBe(shown);
});

test('one pass masks all that one pass for each text would', () => {
  const text = (minLength, maxLength) => fc.string({ unit: fc.constantFrom(...'ab é'), minLength, maxLength });
  const property = fc.property(fc.array(text(4, 7)), text(0, 40), (secrets, given) => {
    const search = new TextSearch();
    for (const secret of secrets) search.add(secret, false);
    const isCovered = (at) =>
      secrets.some((secret) => [...secret].some((_, i) => at >= i && given.startsWith(secret, at - i)));
    const left = [...given].filter((_, at) => !isCovered(at)).join('');
    expect(search.mask(given, true).replaceAll('*', '')).toBe(left);
  });
  fc.assert(property, { seed: 12, numRuns: 500 });
});

test.each([
  ['sh: frob: not found', 'sh: ******** not found'],
  ['token=Zm9v', 'token=********'],
  ['a\nb\n!\n', '********\n********\n********\n'],
  ['x a y', '********'],
])('of computed output, only known words stay: %j', (text, shown) => {
  expect(keepKnownWords(text, (word) => ['sh', 'not', 'found', 'token', 'a'].includes(word))).toBe(shown);
});
