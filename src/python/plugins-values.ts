import { UserError } from '../errors.ts';
import { parseYaml } from '../formats/yaml-load.ts';
import { finalize } from '../template/finalize.ts';
import { VariablesView } from '../template/lazy.ts';
import { asDict, asList } from '../values/callable.ts';
import { DateTime } from '../values/datetime.ts';
import { type Traced, traceEntry } from '../values/origin.ts';
import { str, toKey } from '../values/python.ts';
import { type Dict, PyObject, type Value } from '../values/value.ts';

// On the wire a JSON object has one key, which says what it stands for. That keeps keys that are not text.
export const tagged = (tag: string, content: Value): Dict => new Map([[tag, content]]);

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
  private readonly hostvars = new Set<Value>();

  /** `onSend` hears of each value before it leaves. */
  constructor(
    variables: Dict,
    private readonly onSend?: (value: Traced) => void,
  ) {
    this.mappings = [variables];
  }

  mappingAt(handle: Value | undefined): Dict {
    return asDict(this.mappings[Number(handle)] ?? null);
  }

  /** For a `key`, a list that holds its value or is empty. For `has`, whether that key is there. Otherwise the keys. */
  answer(question: Dict): Value {
    if (!question.has('handle')) return [];
    const mapping = this.mappingAt(question.get('handle'));
    const [key, sought] = [question.get('key'), question.get('has')];
    if (sought !== undefined) return mapping.has(toKey(sought));
    if (key === undefined) return [...mapping.keys()];
    try {
      const value = mapping.get(toKey(key));
      if (value === undefined) return [];
      if (key === 'hostvars' && value instanceof Map) this.hostvars.add(value);
      const staysHere = value instanceof VariablesView || this.hostvars.has(value) || this.hostvars.has(mapping);
      if (staysHere && value instanceof Map) return [tagged('remote', BigInt(this.mappings.push(value) - 1))];
      const sent = toPython(value);
      this.onSend?.(traceEntry(mapping, toKey(key), value));
      return [sent];
    } catch (error) {
      // It fails in Python, if and when the plugin uses it.
      if (error instanceof UserError) return [tagged('undefined', error.message)];
      throw error;
    }
  }
}
