import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchesLabels } from '../../src/kube/labels.ts';
import { annotate, applyPatch } from '../../src/kube/last-applied.ts';
import { wholeDigest } from '../../src/kube/undo-record.ts';
import { dictFromPlain, toPlain } from '../../src/values/plain.ts';

test.each([
  ['a=1', true],
  ['a == 1, b', true],
  ['a!=1', false],
  ['c!=1', true],
  ['a in (2, 1),!c', true],
  ['a notin (1,2)', false],
  ['c notin (1)', true],
  ['c', false],
])('the selector %s gives %s', (selector, expected) => {
  expect(matchesLabels(dictFromPlain({ metadata: { labels: { a: '1', b: '' } } }), [selector])).toBe(expected);
});

test('a selector that cannot be read is refused', () => {
  expect(() => matchesLabels(new Map(), ['a in 1'])).toThrow('is not a label selector');
});

test('applying what was last applied patches nothing', () => {
  const spec = fc.dictionary(fc.stringMatching(/^[a-z]{1,3}$/), fc.oneof(fc.string(), fc.array(fc.integer())));
  const property = fc.property(spec, (fields) => {
    const desired = dictFromPlain({ kind: 'Thing', metadata: { name: 'a' }, spec: fields });
    expect(applyPatch(annotate(desired), desired).size).toBe(0);
  });
  fc.assert(property, { seed: 1 });
});

test('apply tells ports apart by protocol, and keeps what the server allocated', () => {
  const service = (...ports) => dictFromPlain({ kind: 'Service', spec: { ports } });
  const [tcp, udp] = [{ port: 53 }, { port: 53, protocol: 'UDP' }];
  const allocated = { ...tcp, protocol: 'TCP', nodePort: 30053 };
  const live = new Map([...annotate(service(tcp, udp)), ...service(allocated, udp)]);
  expect(toPlain(applyPatch(live, service(tcp))).spec).toEqual({ ports: [allocated] });
});

test("a controller's bookkeeping does not count as a change since the run, and a person's annotation does", () => {
  const digest = (annotations, status) =>
    wholeDigest(dictFromPlain({ kind: 'Deployment', metadata: { annotations }, status }));
  expect(digest({ 'deployment.kubernetes.io/revision': '1' }, { replicas: 1 })).toBe(digest());
  expect(digest({ note: 'keep' })).not.toBe(digest());
});
