import { UserError } from '../errors.ts';
import { asChoice, asInteger, asText, method, REQUIRED, wrongType } from './callable.ts';
import { divideFloored, scaledDigits } from './numbers.ts';
import { formatOffset, isoWeekOf, type Moment, strftime, weekdayOf } from './strftime.ts';
import { DAY, SECOND, TimeDelta } from './timedelta.ts';
import { PyObject, tuple, type Value } from './value.ts';

const FIELDS = ['year', 'month', 'day', 'hour', 'minute', 'second', 'microsecond'];
const TIME_FORMATS = { hours: '%H', minutes: '%H:%M', seconds: '%T', milliseconds: '%T.%f', microseconds: '%T.%f' };
const TIMESPECS = ['auto', 'hours', 'minutes', 'seconds', 'milliseconds', 'microseconds'] as const;
const ORDINAL_OF_1970 = 719_163n;

/** Python's `datetime.datetime` and `datetime.date`. */
export class DateTime extends PyObject implements Moment {
  readonly wall: Date;
  readonly microsecond: number;

  /** `micros` counts from 1970 on the wall clock; `offset` is in seconds east of UTC. */
  private constructor(
    private readonly micros: bigint,
    readonly offset: number | null,
    readonly typeName: 'date' | 'datetime' = 'datetime',
  ) {
    super();
    const seconds = divideFloored(micros, SECOND);
    this.wall = new Date(Number(seconds) * 1000);
    this.microsecond = Number(micros - seconds * SECOND);
    const year = this.wall.getUTCFullYear();
    if (!(year >= 1 && year <= 9999)) throw new UserError('date value out of range');
  }

  /** From year, month, day and, unless it is only a date, hour, minute, second and microsecond. */
  static of(fields: readonly number[], offset: number | null = null): DateTime {
    const [year = 1, month = 1, day = 1, hour = 0, minute = 0, second = 0, microsecond = 0] = fields;
    const millis = new Date(0).setUTCFullYear(year, month - 1, day) + ((hour * 60 + minute) * 60 + second) * 1000;
    if (Number.isNaN(millis)) throw new UserError('date value out of range');
    const made = new DateTime(
      BigInt(millis) * 1000n + BigInt(microsecond),
      offset,
      fields.length > 3 ? 'datetime' : 'date',
    );
    if (fields.every((field, index) => field === made.fields[index])) return made;
    throw new UserError(`there is no such date or time: ${fields.join(', ')}`);
  }

  /** Without a zone, as Ansible's `now()` is. */
  static now(utc: boolean): DateTime {
    return DateTime.fromTimestamp(Date.now() / 1000, utc).withOffset(null);
  }

  /** In UTC or in the controller's zone. */
  static fromTimestamp(seconds: number, utc: boolean): DateTime {
    const minutesWest = new Date(seconds * 1000).getTimezoneOffset();
    if (Number.isNaN(minutesWest)) throw new UserError('timestamp out of range');
    const offset = utc ? 0 : Math.round(minutesWest * -60);
    return new DateTime(scaledDigits(seconds, 6) + BigInt(offset) * SECOND, offset);
  }

  withOffset(offset: number | null): DateTime {
    return new DateTime(this.micros, offset);
  }

  timestamp(): number {
    if (this.offset !== null) return Number(this.instant) / 1e6;
    return new Date(this.strftime('%FT%T')).getTime() / 1000 + this.microsecond / 1e6;
  }

  strftime(format: string): string {
    return strftime(format, this);
  }

  isoFormat(separator = 'T', timespec: (typeof TIMESPECS)[number] = 'auto'): string {
    if (this.typeName === 'date') return this.strftime('%F');
    const automatic = this.microsecond ? 'microseconds' : 'seconds';
    const time = this.strftime(TIME_FORMATS[timespec === 'auto' ? automatic : timespec]);
    const shown = timespec === 'milliseconds' ? time.slice(0, -3) : time;
    return this.strftime('%F') + separator + shown + formatOffset(this.offset, ':');
  }

  toString(): string {
    return this.isoFormat(' ');
  }

  override repr(): string {
    const { fields, offset } = this;
    while (fields.length > 5 && fields.at(-1) === 0) fields.pop();
    const zone = offset ? `datetime.timezone(${this.utcOffset?.repr()})` : 'datetime.timezone.utc';
    return `datetime.${this.typeName}(${fields.join(', ')}${offset === null ? '' : `, tzinfo=${zone}`})`;
  }

  override toJson(): Value {
    return this.isoFormat();
  }

  override format(specification: string): string {
    return this.strftime(specification);
  }

  override equals(other: Value): boolean {
    return this.compareTo(other) === 0;
  }

  override compareTo(other: Value): number | undefined {
    return this.isComparable(other) ? Number(this.instant - other.instant) : undefined;
  }

  override operate(operator: string, other: Value, reflected: boolean): Value | undefined {
    if (operator === '-' && this.isComparable(other)) {
      return new TimeDelta(reflected ? other.instant - this.instant : this.instant - other.instant);
    }
    if (!(other instanceof TimeDelta) || !(operator === '+' || (operator === '-' && !reflected))) return undefined;
    const shift = this.typeName === 'date' ? other.parts.days * DAY : other.micros;
    return new DateTime(this.micros + (operator === '+' ? shift : -shift), this.offset, this.typeName);
  }

  override attribute(name: string): Value | undefined {
    const field = this.fields[FIELDS.indexOf(name)];
    if (field !== undefined) return BigInt(field);
    if (name === 'tzinfo') return this.offset === null ? null : this.strftime('%Z');
    return this.methods().get(name);
  }

  private methods(): Map<string, PyObject> {
    const weekday = BigInt(weekdayOf(this.wall));
    const { year, week } = isoWeekOf(this.wall);
    const unchanged = Object.fromEntries(this.fields.map((field, index) => [FIELDS[index], BigInt(field)]));
    const methods = {
      ctime: method({}, () => this.strftime('%c')),
      date: method({}, () => DateTime.of(this.fields.slice(0, 3))),
      isocalendar: method({}, () => tuple([BigInt(year), BigInt(week), weekday + 1n])),
      isoformat: method({ sep: 'T', timespec: 'auto' }, ({ sep, timespec }) =>
        this.isoFormat(asText(sep, 'sep'), asChoice(timespec, TIMESPECS, 'timespec')),
      ),
      isoweekday: method({}, () => weekday + 1n),
      replace: method<Record<string, Value | undefined>>(
        { ...unchanged, tzinfo: undefined },
        ({ tzinfo, ...fields }) => {
          if (tzinfo) throw wrongType('tzinfo', 'none', tzinfo);
          const numbers = Object.entries(fields).map(([name, field]) => Number(asInteger(field, name)));
          return DateTime.of(numbers, tzinfo === null ? null : this.offset);
        },
      ),
      strftime: method({ format: REQUIRED }, ({ format }) => this.strftime(asText(format, 'format'))),
      timestamp: method({}, () => this.timestamp()),
      toordinal: method({}, () => divideFloored(this.micros, DAY) + ORDINAL_OF_1970),
      utcoffset: method({}, () => this.utcOffset),
      weekday: method({}, () => weekday),
    };
    return new Map(Object.entries(methods));
  }

  get fields(): number[] {
    const { wall } = this;
    const date = [wall.getUTCFullYear(), wall.getUTCMonth() + 1, wall.getUTCDate()];
    if (this.typeName === 'date') return date;
    return [...date, wall.getUTCHours(), wall.getUTCMinutes(), wall.getUTCSeconds(), this.microsecond];
  }

  private get utcOffset(): TimeDelta | null {
    return this.offset === null ? null : new TimeDelta(BigInt(this.offset) * SECOND);
  }

  private get instant(): bigint {
    return this.micros - BigInt(this.offset ?? 0) * SECOND;
  }

  /** Python relates neither a date to a time, nor a time with a zone to one without. */
  private isComparable(other: Value): other is DateTime {
    return (
      other instanceof DateTime &&
      other.typeName === this.typeName &&
      (other.offset === null) === (this.offset === null)
    );
  }
}
