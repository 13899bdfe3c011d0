import { asFloat, asText } from '../../values/callable.ts';
import { DateTime } from '../../values/datetime.ts';
import { truthy } from '../../values/python.ts';
import { strptime } from '../../values/strptime.ts';
import { define, type FunctionTable } from './define.ts';
import { toFloat } from './numbers.ts';

export const dateFilters: FunctionTable = {
  strftime: define({ second: null, utc: false }, (input, { second, utc }) => {
    const seconds = second === null ? Date.now() / 1000 : (toFloat(second) ?? asFloat(second, 'second'));
    return DateTime.fromTimestamp(seconds, truthy(utc)).strftime(asText(input, 'the format'));
  }),
  to_datetime: define({ format: '%Y-%m-%d %H:%M:%S' }, (input, { format }) =>
    strptime(asText(input), asText(format, 'format')),
  ),
};
