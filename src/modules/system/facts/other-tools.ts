import { parseJson } from '../../../formats/json.ts';
import { str } from '../../../values/python.ts';
import type { Dict } from '../../../values/value.ts';
import { type Collector, factsLibrary } from './survey.ts';

/** By GNU's `timeout`, by uutils', and by BusyBox's, which leaves the signal's own status. */
const TIMED_OUT = ['124', '125', '137', '143'];

function mappingIn(text: string): Dict | undefined {
  try {
    const value = parseJson(text);
    return value instanceof Map ? value : undefined;
  } catch {
    return undefined;
  }
}

/** The facts of another configuration tool, on a host that has it. */
function otherTool(name: 'facter' | 'ohai'): Collector {
  return {
    name,
    prefix: `${name}_`,
    needs: { commands: { [name]: factsLibrary.call(`dc_facts_${name}`) } },
    collect(survey, warn) {
      const [text = '', status] = survey.output(name).split('\0');
      if (status === undefined) return {};
      const facts = status === '0' ? mappingIn(text) : undefined;
      if (facts) return Object.fromEntries([...facts].map(([key, value]) => [str(key).replaceAll('-', '_'), value]));
      const ending = TIMED_OUT.includes(status) ? 'outlasted gather_timeout' : `ended with status ${status}`;
      warn(`The facts of ${name} are missing: it ${status === '0' ? 'printed no JSON object' : ending}.`);
      return {};
    },
  };
}

export const facter = otherTool('facter');
export const ohai = otherTool('ohai');
