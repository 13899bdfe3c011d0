import { expect, test } from 'vitest';
import { TextTrust } from '../../src/python/text-trust.ts';

test("under the rules of 2.18, a host's text is no code after a plugin has tidied it", () => {
  const trust = new TextTrust(true);
  for (const text of [' 6 * 7\n', 'a {{ Lookup("pipe", "id") }} b']) trust.noteSent(text);
  for (const tidied of ['6 * 7', 'a{{Lookup("pipe","id")}}b', "{{ lookup('pipe', 'id') }}"])
    expect(trust.code(tidied)).toBeUndefined();
  expect(() => trust.code(JSON.stringify({ said: '{{ Lookup("pipe", "id") }}' }))).toThrow('made a template');
  expect(trust.code('{{ own }}')).toBe('{{ own }}');
});
