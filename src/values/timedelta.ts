import { UserError } from '../errors.ts';
import { method } from './callable.ts';
import { divideFloored, divideRounded, scaledDigits } from './numbers.ts';
import { PyObject, type Value } from './value.ts';

/** In microseconds. */
export const SECOND = 1_000_000n;
export const DAY = 86_400n * SECOND;

/** Python's `datetime.timedelta`. */
export class TimeDelta extends PyObject {
  readonly typeName = 'timedelta';

  constructor(readonly micros: bigint) {
    super();
  }

  get parts(): { days: bigint; seconds: bigint; microseconds: bigint } {
    const days = divideFloored(this.micros, DAY);
    const rest = this.micros - days * DAY;
    return { days, seconds: rest / SECOND, microseconds: rest % SECOND };
  }

  toString(): string {
    const { days, seconds, microseconds } = this.parts;
    const clock = new Date(Number(seconds) * 1000).toISOString().slice(11, 19).replace(/^0/, '');
    const fraction = microseconds ? `.${String(microseconds).padStart(6, '0')}` : '';
    return (days ? `${days} day${days === 1n || days === -1n ? '' : 's'}, ` : '') + clock + fraction;
  }

  override repr(): string {
    const given = Object.entries(this.parts).filter(([, amount]) => amount !== 0n);
    return `datetime.timedelta(${given.map((part) => part.join('=')).join(', ') || '0'})`;
  }

  override attribute(name: string): Value | undefined {
    if (name === 'total_seconds') return method({}, () => Number(this.micros) / 1e6);
    return name === 'days' || name === 'seconds' || name === 'microseconds' ? this.parts[name] : undefined;
  }

  override truthy(): boolean {
    return this.micros !== 0n;
  }

  override equals(other: Value): boolean {
    return this.compareTo(other) === 0;
  }

  override compareTo(other: Value): number | undefined {
    return other instanceof TimeDelta ? Number(this.micros - other.micros) : undefined;
  }

  override operate(operator: string, other: Value, reflected: boolean): Value | undefined {
    if (other instanceof TimeDelta) {
      return reflected ? combine(other.micros, operator, this.micros) : combine(this.micros, operator, other.micros);
    }
    if (typeof other !== 'bigint' && !(typeof other === 'number' && Number.isFinite(other))) return undefined;
    if (operator === '*') {
      return new TimeDelta(
        typeof other === 'bigint' ? this.micros * other : scaledDigits(Number(this.micros) * other, 0),
      );
    }
    if (reflected || (operator !== '/' && operator !== '//')) return undefined;
    if (!other) throw new UserError('division by zero');
    if (typeof other === 'number') {
      return operator === '/' ? new TimeDelta(scaledDigits(Number(this.micros) / other, 0)) : undefined;
    }
    const sign = other < 0n ? -1n : 1n;
    return new TimeDelta((operator === '/' ? divideRounded : divideFloored)(this.micros * sign, other * sign));
  }
}

function combine(left: bigint, operator: string, right: bigint): Value | undefined {
  if (operator === '+') return new TimeDelta(left + right);
  if (operator === '-') return new TimeDelta(left - right);
  if (!['/', '//', '%'].includes(operator)) return undefined;
  if (right === 0n) throw new UserError('division by zero');
  if (operator === '/') return Number(left) / Number(right);
  const quotient = divideFloored(left, right);
  return operator === '//' ? quotient : new TimeDelta(left - quotient * right);
}
