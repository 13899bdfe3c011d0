import { UserError } from '../../../src/errors.ts';
import { dictFromPlain } from '../../../src/values/plain.ts';
import { templarWith } from '../templar-with.ts';
import { type Generated, VARIABLES } from './generate.ts';

export const RECORDED_SEED = 1;
export const RECORDED_COUNT = 1500;
export const RECORDED_FILE = new URL('recorded.json', import.meta.url);

export const given = Object.fromEntries(dictFromPlain(VARIABLES));
const EXTENSIONS = ['jinja2.ext.do', 'jinja2.ext.loopcontrols'];

/** A file under classic rules is what comes nearest to plain Jinja. Null stands for an error. */
export async function render({ template, ...switches }: Generated, variables = given): Promise<string | null> {
  const options = {
    given: variables,
    classic: true,
    extensions: EXTENSIONS,
    readFile: async () => Buffer.from(template),
  };
  try {
    return await templarWith('{}', options).templar.renderFile('generated.j2', switches);
  } catch (error) {
    if (error instanceof UserError) return null;
    throw error;
  }
}
