import { splitWords } from '../../../formats/words.ts';
import { CANDIDATES, isDiscovered } from '../../../python/interpreter.ts';
import { type Collector, factsLibrary, type Needs, type Survey } from './survey.ts';

const VERSION = /^Python (\d+)\.(\d+)\.(\d+)(?:(a|b|rc)(\d+))?/m;
const RELEASE_LEVELS: Readonly<Record<string, string>> = { a: 'alpha', b: 'beta', rc: 'candidate' };

/** Asks for the Python that modules would run with. `interpreter` is `auto`, or a command such as `env python3 -s`. */
export function pythonNeeds(interpreter: string): Needs {
  const programs = (): string[] => splitWords(interpreter).filter((word) => !/^-|=/.test(word));
  // A playbook may have yet to install the one that is named.
  const names = isDiscovered(interpreter) ? CANDIDATES : [...programs().slice(-1), '/usr/bin/python3'];
  return { commands: { python: factsLibrary.call('dc_facts_python', names) } };
}

export function pythonPath(survey: Survey): string | undefined {
  return survey.outputLines('python')[0];
}

/** Reads the answer to `pythonNeeds`. */
export const python: Collector = {
  name: 'python',
  needs: {},
  collect(survey) {
    const found = VERSION.exec(survey.output('python'));
    if (!found) return {};
    const [major = 0, minor = 0, micro = 0] = found.slice(1, 4).map(Number);
    const releaselevel = RELEASE_LEVELS[found[4] ?? ''] ?? 'final';
    const version = { major, minor, micro, releaselevel, serial: Number(found[5] ?? 0) };
    const type = survey.output('python').includes('PyPy') ? 'pypy' : 'cpython';
    return {
      python: {
        executable: pythonPath(survey),
        type,
        version,
        has_sslcontext: true,
        version_info: Object.values(version),
      },
    };
  },
};
