import { basename } from 'node:path/posix';
import { ParseError } from '../../../errors.ts';
import { type ConfigSection, interpolate, parseConfig } from '../../../formats/config-parser.ts';
import { parseJson } from '../../../formats/json.ts';
import { expanded } from '../../../host/shell.ts';
import type { Dict, Value } from '../../../values/value.ts';
import { type Collector, factsLibrary } from './survey.ts';

/** A file's facts, or else the text that stands in their place. */
type Reading = { readonly fact: Value } | { readonly problem: string };

function readIni(text: string, file: string): Reading {
  const valuesOf = (section: ConfigSection): Dict =>
    new Map([...section].map(([key, entry]) => [key, interpolate(entry.text ?? '', section)]));
  let format = 'JSON or ini';
  try {
    const sections = [...parseConfig(text, '')].filter(([name]) => name !== 'DEFAULT');
    format = 'ini';
    return { fact: new Map(sections.map(([name, section]) => [name, valuesOf(section)])) };
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    return { problem: `error loading facts as ${format} - please check content: ${file}` };
  }
}

function read(file: string, text: string, status: string | undefined): Reading {
  if (status === 'dangling') return { problem: `Could not stat fact (${file}): it is a link to nothing` };
  if (status !== '0') return { problem: `Failure executing fact script (${file}), rc: ${status}` };
  try {
    return { fact: parseJson(text) };
  } catch {
    return readIni(text, file);
  }
}

/** `ansible_local`: the `*.fact` files of a folder, read or, if executable, run. */
export function localFacts(folder: string): Collector {
  return {
    name: 'local',
    needs: { commands: { local: factsLibrary.call('dc_facts_local', expanded(folder)) } },
    collect(survey, warn) {
      const local: Dict = new Map();
      for (const [, file = '', text = '', status] of survey.output('local').matchAll(/([^\0]*)\0([^\0]*)\0(\w+)\0/g)) {
        const reading = read(file, text.replace(/^\uFEFF/, ''), status);
        if ('problem' in reading) warn(reading.problem);
        local.set(basename(file, '.fact'), 'problem' in reading ? reading.problem : reading.fact);
      }
      return { local };
    },
  };
}
