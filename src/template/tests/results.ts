import { asDict } from '../../values/callable.ts';
import { truthy } from '../../values/python.ts';
import type { Dict } from '../../values/value.ts';
import type { TemplateFunction } from '../contract.ts';
import { aliases, define, type FunctionTable, simple } from '../filters/define.ts';

const SUBJECT = "a task's result";

function ofResult(holds: (result: Dict) => boolean): TemplateFunction {
  return simple((input) => holds(asDict(input, SUBJECT)));
}

function isSet(result: Dict, key: string): boolean {
  return truthy(result.get(key) ?? false);
}

function isChanged(result: Dict): boolean {
  const items = result.get('results');
  if (result.has('changed') || !Array.isArray(items)) return isSet(result, 'changed');
  return items.some((item) => item instanceof Map && isSet(item, 'changed'));
}

function jobTest(key: string): TemplateFunction {
  return define({}, (input, _, { environment }) => {
    const result = asDict(input, SUBJECT);
    if (result.has(key)) return isSet(result, key);
    environment.warn(`The '${key}' test expects an async task's result. For any other task it is true.`);
    return true;
  });
}

export const resultTests: FunctionTable = {
  ...aliases(['changed', 'change'], ofResult(isChanged)),
  ...aliases(
    ['failed', 'failure'],
    ofResult((result) => isSet(result, 'failed')),
  ),
  ...aliases(
    ['skipped', 'skip'],
    ofResult((result) => isSet(result, 'skipped')),
  ),
  ...aliases(
    ['succeeded', 'success', 'successful'],
    ofResult((result) => !isSet(result, 'failed')),
  ),
  finished: jobTest('finished'),
  reachable: ofResult((result) => !isSet(result, 'unreachable')),
  started: jobTest('started'),
  timedout: ofResult((result) => isSet(result, 'timedout') && isSet(asDict(result.get('timedout') ?? null), 'period')),
  unreachable: ofResult((result) => isSet(result, 'unreachable')),
};
