import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseAssignments } from '../../../src/modules/kubernetes/helm/set-values.ts';

const escaped = (text) => text.replace(/[\\,.=[{]/g, '\\$&');

test('escaped keys and values come back as they were', () => {
  const property = fc.property(fc.array(fc.tuple(fc.string({ minLength: 1 }), fc.string())), (pairs) => {
    const text = pairs.map((pair) => pair.map(escaped).join('=')).join(',');
    expect(parseAssignments(text, 'string')).toEqual(pairs.map(([key, value]) => ({ path: [key], value })));
  });
  fc.assert(property, { seed: 1 });
});

test.each(['key', 'a=1,secret', 'a={1', '=1', 'a[x]=1'])('%s is refused without being quoted', (text) => {
  expect(() => parseAssignments(text, 'raw')).toThrow(
    /^An entry of set_values cannot be read from character \d+ on\.$/,
  );
});
