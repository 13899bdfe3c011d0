import { expect, test } from 'vitest';
import { changedFields } from '../../src/kube/changed-fields.ts';
import { dictFromPlain, toPlain } from '../../src/values/plain.ts';

const diff = (before: object, after: object) => toPlain(changedFields(dictFromPlain(before), dictFromPlain(after)));
const pod = (...containers: object[]) => ({ kind: 'Pod', spec: { containers, priority: 1 } });

test('only the fields and the named items that differ are told', () => {
  const [main, side] = [{ name: 'main', image: 'a', tty: true }, { name: 'side' }];
  expect(diff(pod(main), pod(main))).toEqual({});
  expect(diff(pod(main), pod({ ...main, image: 'b' }, side))).toEqual({
    before: { spec: { containers: [{ name: 'main', image: 'a' }] } },
    after: { spec: { containers: [side, { name: 'main', image: 'b' }] } },
  });
});

test("a Secret's values are not", () => {
  const told = diff({ kind: 'Secret', data: { a: 'b2xk' } }, { kind: 'Secret', data: { a: 'bmV3' } });
  expect(told).toEqual({ before: { data: { a: '******** (before)' } }, after: { data: { a: '******** (after)' } } });
});
