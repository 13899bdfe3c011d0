import { step } from '../../controller/suspension.ts';
import { UserError } from '../../errors.ts';
import { type Arguments, asText } from '../../values/callable.ts';
import { percentFormat } from '../../values/format.ts';
import { str } from '../../values/python.ts';
import type { Value } from '../../values/value.ts';
import { Range } from '../objects.ts';
import { type BuiltinLookup, integerOption, lookup, splitTerm } from './lookup.ts';

const OPTIONS = { start: 1n, end: null, count: null, stride: 1n, format: '%d' };
type Options = Arguments<typeof OPTIONS>;

/** `[start-]end[/stride][:format]` */
const SHORT_FORM = /^(?:(\d+)-)?(\d+)(?:\/(-?\d+))?(?::(.+))?$/;

function optionsOf(term: string, given: Options): Options {
  const short = SHORT_FORM.exec(term);
  if (short) {
    const [, start = given.start, end = null, stride = given.stride, format = given.format] = short;
    return { ...given, start, end, stride, format };
  }
  const { subject, options } = splitTerm(term, given);
  if (subject) throw new UserError(`'${subject}' is neither key=value nor of the form [start-]end[/stride][:format]`);
  return options;
}

function numbersOf(options: Options): Value[] {
  if ((options.count === null) === (options.end === null)) throw new UserError('it needs either count or end');
  const integer = (name: keyof Options): bigint => BigInt(integerOption(options[name], name));
  const [start, stride] = [integer('start'), integer('stride')];
  if (stride === 0n) return [];
  if (options.count !== null) return new Range(start, start + integer('count') * stride, stride).items();
  const end = integer('end');
  if (stride > 0n && end < start) throw new UserError('to count backwards make stride negative');
  if (stride < 0n && end > start) throw new UserError("to count forward don't make stride negative");
  return new Range(start, end + (stride > 0n ? 1n : -1n), stride).items();
}

export const sequence: BuiltinLookup = lookup(OPTIONS, (terms, given, { environment }) =>
  (terms.length > 0 ? terms : ['']).flatMap((term) => {
    const options = optionsOf(asText(term, 'each term'), given);
    if (options.count !== null && integerOption(options.stride, 'stride') < 0)
      step(() =>
        environment.warn(
          `sequence gives ${options.count} numbers. With a negative stride, Ansible gives more than count.`,
        ),
      );
    return numbersOf(options).map((number) => percentFormat(str(options.format), number));
  }),
);
