import { locate } from '../errors.ts';
import type { ParameterType } from '../modules/contract.ts';
import { convert } from '../modules/convert.ts';
import { entriesAt, tracedData, writtenAt } from '../playbook/keywords.ts';
import type { Inherited, Written } from '../playbook/model.ts';
import type { DataMap } from '../values/data.ts';
import { OMIT, type Value } from '../values/value.ts';
import type { Variables } from './variables.ts';

/** Shared, since each task asks on each host for a dozen keywords that are seldom there. */
const NOT_GIVEN = Promise.resolve(undefined);

/** Renders keywords and converts them to their types. One that is not given, null or `omit` is `undefined`. */
export class Keywords {
  constructor(
    private readonly find: (keyword: string) => Written | undefined,
    private readonly variables: Variables,
  ) {}

  static inherited({ keywords }: Inherited, variables: Variables): Keywords {
    return new Keywords((keyword) => keywords.get(keyword), variables);
  }

  static own(mapping: DataMap, variables: Variables): Keywords {
    return new Keywords((keyword) => writtenAt(mapping, keyword), variables);
  }

  has(keyword: string): boolean {
    return this.find(keyword) !== undefined;
  }

  value(keyword: string, type: ParameterType = 'raw'): Promise<Value | undefined> {
    return this.has(keyword) ? this.render(keyword, type) : NOT_GIVEN;
  }

  private async render(
    keyword: string,
    type: ParameterType,
    how: 'render' | 'display' = 'render',
  ): Promise<Value | undefined> {
    for (let written = this.find(keyword); written; written = written.outer) {
      try {
        const value = typeof written.data === 'object' ? await this.variables.templar[how](written.data) : written.data;
        if (value !== OMIT) return value === null ? undefined : convert(value, type, `The keyword '${keyword}'`);
      } catch (error) {
        throw locate(error, written.position);
      }
    }
    return undefined;
  }

  flag(keyword: string): Promise<boolean | undefined> {
    return this.value(keyword, 'bool') as Promise<boolean | undefined>;
  }

  text(keyword: string): Promise<string | undefined> {
    return this.value(keyword, 'str') as Promise<string | undefined>;
  }

  /** As `text`, with what is secret masked. */
  shown(keyword: string): Promise<string | undefined> {
    return this.has(keyword) ? (this.render(keyword, 'str', 'display') as Promise<string | undefined>) : NOT_GIVEN;
  }

  async number(keyword: string, type: 'int' | 'float' = 'int'): Promise<number | undefined> {
    const value = await this.value(keyword, type);
    return value === undefined ? undefined : Number(value);
  }
}

/** The first of the conditions that does not hold. */
export async function firstFalse(conditions: readonly Written[], variables: Variables): Promise<Written | undefined> {
  for (const condition of conditions) {
    const { data, position } = condition;
    // An empty entry, as a condition that is commented out leaves.
    if (data === null) continue;
    try {
      if (!(typeof data === 'boolean' ? data : await variables.templar.condition(tracedData(condition), position)))
        return condition;
    } catch (error) {
      throw locate(error, position);
    }
  }
  return undefined;
}

/** Whether all conditions of `changed_when`, `until` or the like hold; `undefined` if there are none. */
export async function allHold(mapping: DataMap, keyword: string, variables: Variables): Promise<boolean | undefined> {
  const conditions = entriesAt(mapping, keyword);
  return conditions.length === 0 ? undefined : (await firstFalse(conditions, variables)) === undefined;
}
