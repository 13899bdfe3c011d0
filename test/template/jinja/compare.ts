// npm run compare:jinja [-- SEED COUNT | -- record]: holds generated templates against the Jinja of the Ansible on PATH.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { requireAnsible } from '../../../src/python/installation.ts';
import { pathWithTools } from '../../lab/tools.ts';
import { type Generated, generate, VARIABLES } from './generate.ts';
import { RECORDED_COUNT, RECORDED_FILE, RECORDED_SEED, render } from './render.ts';

const PYTHON = `
import json, sys, warnings, jinja2
warnings.simplefilter("ignore")
variables, cases = json.load(sys.stdin)
def render(case):
    environment = jinja2.Environment(
        trim_blocks=case["trimBlocks"], lstrip_blocks=case["lstripBlocks"], undefined=jinja2.StrictUndefined,
        finalize=lambda value: "" if value is None else value, optimized=False,
        extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
    try:
        text = environment.from_string(case["template"]).render(variables)
        # Ansible refuses an undefined item in a list or mapping, which plain Jinja prints.
        return None if "undefined" in text.lower() else text
    except Exception:
        return None
json.dump([render(case) for case in cases], sys.stdout)
`;

function renderWithJinja(cases: Generated[]): (string | null)[] {
  process.env.PATH = pathWithTools();
  const { python } = requireAnsible('The comparison');
  const input = JSON.stringify([VARIABLES, cases]);
  return JSON.parse(execFileSync(python, ['-c', PYTHON], { input, encoding: 'utf8', maxBuffer: 1 << 28 }));
}

const [seed = '2', count = '20000'] = process.argv.slice(2);
if (seed === 'record') {
  const results = renderWithJinja(generate(RECORDED_SEED, RECORDED_COUNT));
  writeFileSync(RECORDED_FILE, `${JSON.stringify(results, null, 0).replaceAll('.","', '.",\n"')}\n`);
} else {
  const cases = generate(Number(seed), Number(count));
  const expected = renderWithJinja(cases);
  const results = await Promise.all(
    cases.map(async (each, index) => ({ ...each, jinja: expected[index], ours: await render(each) })),
  );
  const differing = results.filter(({ jinja, ours }) => jinja !== ours);
  for (const result of differing.sort((a, b) => a.template.length - b.template.length))
    console.log(JSON.stringify(result));
  const failing = expected.filter((text) => text === null).length;
  console.log(`${cases.length} templates, of which Jinja refuses ${failing}; ${differing.length} differ`);
  process.exitCode = differing.length > 0 ? 1 : 0;
}
