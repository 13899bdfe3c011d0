import { UserError } from '../errors.ts';
import { parseYaml } from '../formats/yaml-load.ts';
import { finalize } from '../template/finalize.ts';
import { VariablesView } from '../template/lazy.ts';
import { asDict, asList } from '../values/callable.ts';
import { DateTime } from '../values/datetime.ts';
import { str, toKey } from '../values/python.ts';
import { type Dict, PyObject, type Value } from '../values/value.ts';

// On the wire a JSON object has one key, which says what it stands for. That keeps keys that are not text.
const tagged = (tag: string, content: Value): Dict => new Map([[tag, content]]);

function encode(value: Value): Value {
  if (Array.isArray(value)) return value.map(encode);
  if (value instanceof Map) return tagged('dict', [...value].map(encode));
  if (value instanceof DateTime) return tagged(value.typeName, str(value));
  return value instanceof PyObject ? str(value) : value;
}

export function toPython(value: Value): Value {
  return encode(finalize(value, { unrollRanges: true, views: 'defined' }));
}

export function fromPython(data: Value): Value {
  if (Array.isArray(data)) return data.map(fromPython);
  if (!(data instanceof Map)) return data;
  const pairs = data.get('dict');
  if (pairs === undefined) return parseYaml(str(data.get('moment') ?? null));
  const entries = asList(pairs).map((pair) => asList(fromPython(pair)));
  return new Map(entries.map(([key = null, value = null]) => [toKey(key), value]));
}

/** Answers a plugin's questions about variables, so that only those it reads are rendered and sent. */
export class RemoteVariables {
  private readonly mappings: Dict[];

  constructor(variables: Dict) {
    this.mappings = [variables];
  }

  /** Without a key, the keys. With one, a list that holds its value or is empty. */
  answer(question: Dict): Value {
    const mapping = asDict(this.mappings[Number(question.get('handle'))] ?? null);
    const key = question.get('key');
    if (key === undefined) return [...mapping.keys()];
    try {
      const value = mapping.get(toKey(key));
      if (value === undefined) return [];
      const staysHere = value instanceof VariablesView || (key === 'hostvars' && value instanceof Map);
      return [staysHere ? tagged('remote', BigInt(this.mappings.push(value) - 1)) : toPython(value)];
    } catch (error) {
      // It fails in Python, if and when the plugin uses it.
      if (error instanceof UserError) return [tagged('undefined', error.message)];
      throw error;
    }
  }
}
