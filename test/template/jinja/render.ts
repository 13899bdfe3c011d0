import { UserError } from '../../../src/errors.ts';
import { dictFromPlain } from '../../../src/values/plain.ts';
import { templarWith } from '../templar-with.ts';
import { type Generated, VARIABLES } from './generate.ts';

export const RECORDED_SEED = 1;
export const RECORDED_COUNT = 1500;
export const RECORDED_FILE = new URL('recorded.json', import.meta.url);

const given = Object.fromEntries(dictFromPlain(VARIABLES));
const EXTENSIONS = ['jinja2.ext.do', 'jinja2.ext.loopcontrols'];

/** A file under classic rules is what comes nearest to plain Jinja. Null stands for an error. */
export function render({ template, ...switches }: Generated): string | null {
  const options = { given, classic: true, extensions: EXTENSIONS, readFile: () => Buffer.from(template) };
  try {
    return templarWith('{}', options).templar.renderFile('generated.j2', switches);
  } catch (error) {
    if (error instanceof UserError) return null;
    throw error;
  }
}
