import { basename } from 'node:path/posix';
import { ParseError } from '../../../errors.ts';
import { type ConfigSection, parseConfig } from '../../../formats/config-parser.ts';
import { parseJson } from '../../../formats/json.ts';
import { expanded } from '../../../host/shell.ts';
import type { Dict, Value } from '../../../values/value.ts';
import { type Collector, factsLibrary } from './survey.ts';

function parseIni(text: string): Dict | undefined {
  const valuesOf = (section: ConfigSection): Dict =>
    new Map([...section].map(([key, entry]) => [key, entry.text ?? '']));
  try {
    const sections = [...parseConfig(text, '')].filter(([name]) => name !== 'DEFAULT');
    return new Map(sections.map(([name, section]) => [name, valuesOf(section)]));
  } catch (error) {
    if (error instanceof ParseError) return undefined;
    throw error;
  }
}

function parseFact(text: string): Value | undefined {
  try {
    return parseJson(text);
  } catch {
    return parseIni(text);
  }
}

function problemWith(file: string, status: string | undefined): string {
  if (status === 'dangling') return `Could not stat fact (${file}): it is a link to nothing`;
  if (status !== '0') return `Failure executing fact script (${file}), rc: ${status}`;
  return `error loading facts as JSON or ini - please check content: ${file}`;
}

/** `ansible_local`: the `*.fact` files of a folder, read or, if executable, run. */
export function localFacts(folder: string): Collector {
  return {
    name: 'local',
    needs: { commands: { local: factsLibrary.call('dc_facts_local', expanded(folder)) } },
    collect(survey, warn) {
      const local: Dict = new Map();
      for (const [, file = '', text = '', status] of survey.output('local').matchAll(/([^\0]*)\0([^\0]*)\0(\w+)\0/g)) {
        const problem = problemWith(file, status);
        const fact = status === '0' ? parseFact(text.replace(/^\uFEFF/, '')) : undefined;
        if (fact === undefined) warn(problem);
        local.set(basename(file, '.fact'), fact === undefined ? problem : fact);
      }
      return { local };
    },
  };
}
