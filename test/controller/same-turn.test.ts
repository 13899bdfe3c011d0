import { expect, test } from 'vitest';
import { sharedInTurn } from '../../src/controller/same-turn.ts';

test('calls share their work only with the same arguments, and with no event between them', async () => {
  let calls = 0;
  const numbered = sharedInTurn(async (_key: string, _option: number) => {
    const call = ++calls;
    await new Promise((resolve) => setTimeout(resolve, 20));
    return call;
  });
  const together = [numbered('a', 1), numbered('a', 1), numbered('b', 1), numbered('b', 2)];
  await new Promise(setImmediate);
  expect(await Promise.all([...together, numbered('a', 1)])).toEqual([1, 1, 2, 3, 4]);
});
