import { noteAccess } from '../../controller/suspension.ts';
import { asFloat, asText } from '../../values/callable.ts';
import { DateTime } from '../../values/datetime.ts';
import { truthy } from '../../values/python.ts';
import { strptime } from '../../values/strptime.ts';
import { define, type FunctionTable } from './define.ts';
import { toFloat } from './numbers.ts';

/** No one locale has the abbreviations of all zones. */
function zoneName(seconds: number): string {
  const names = ['en-US', 'en-GB', 'en-AU', 'en-IN'].map(
    (locale) => new Date(seconds * 1000).toLocaleTimeString(locale, { timeZoneName: 'short' }).split(/\s/).at(-1) ?? '',
  );
  return names.find((name) => /^[A-Z]+$/.test(name)) ?? names[0] ?? '';
}

export const dateFilters: FunctionTable = {
  strftime: define({ second: null, utc: false }, (input, { second, utc }) => {
    if (second === null) noteAccess('chance');
    const seconds = second === null ? Date.now() / 1000 : (toFloat(second) ?? asFloat(second, 'second'));
    const format = asText(input, 'the format').replace(/%./g, (directive) => {
      // This filter is C's strftime, which has no %f and knows the names of zones.
      if (directive === '%Z') return truthy(utc) ? 'GMT' : zoneName(seconds);
      return directive === '%f' ? '%%f' : directive;
    });
    return DateTime.fromTimestamp(seconds, truthy(utc)).strftime(format);
  }),
  to_datetime: define({ format: '%Y-%m-%d %H:%M:%S' }, (input, { format }) =>
    strptime(asText(input), asText(format, 'format')),
  ),
};
