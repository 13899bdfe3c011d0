import { basename } from 'node:path/posix';
import { expanded } from '../../../host/shell.ts';
import { parseJson } from '../../../values/json.ts';
import type { Dict, Value } from '../../../values/value.ts';
import { type Collector, factsLibrary } from './survey.ts';

function parseIni(text: string): Dict | undefined {
  const sections: Dict = new Map();
  let section: Dict | undefined;
  for (const line of text.split('\n').map((raw) => raw.trim())) {
    if (/^([#;]|$)/.test(line)) continue;
    const [, title, name = '', value = ''] = /^(?:\[(.+)\]|([^=:]+?)\s*[=:]\s*(.*))$/.exec(line) ?? [];
    if (title) sections.set(title, new Map());
    if (title) section = sections.get(title) as Dict;
    else if (section && name) section.set(name.toLowerCase(), value);
    else return undefined;
  }
  return sections;
}

function parseFact(text: string): Value | undefined {
  try {
    return parseJson(text);
  } catch {
    return parseIni(text);
  }
}

/** `ansible_local`: the `*.fact` files of a folder, read or, if executable, run. */
export function localFacts(folder: string): Collector {
  return {
    name: 'local',
    needs: { commands: { local: factsLibrary.call('dc_facts_local', expanded(folder)) } },
    collect(survey, warn) {
      const local: Dict = new Map();
      for (const [, file = '', text = '', status] of survey.output('local').matchAll(/([^\0]*)\0([^\0]*)\0(\d+)\0/g)) {
        const problem =
          status === '0'
            ? `error loading facts as JSON or ini - please check content: ${file}`
            : `Failure executing fact script (${file}), rc: ${status}`;
        const fact = status === '0' ? parseFact(text.replace(/^\uFEFF/, '')) : undefined;
        if (fact === undefined) warn(problem);
        local.set(basename(file, '.fact'), fact === undefined ? problem : fact);
      }
      return { local };
    },
  };
}
