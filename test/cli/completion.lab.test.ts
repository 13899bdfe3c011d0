import { expect, test } from 'vitest';
import { requireProgram } from '../lab/tools.ts';
import { Project } from '../project.ts';

const LINES = ['roll', 'run site.yml --res', 'run --output jsonl', 'vault re', 'exec all -m linei'];
const OFFERS = ['rollback', '--resume', 'jsonl', 'rekey', 'lineinfile'];

/** For each shell, code that prints what it offers for a line. zsh completes only on a terminal, so its last step is replaced. */
const DRIVERS = {
  bash: (line) => `COMP_WORDS=(deployctl ${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _deployctl; echo $COMPREPLY`,
  zsh: (line) => `_describe() { print -r -- \${\${(M)offers:#$PREFIX*}[1]%%:*} }
words=(deployctl ${line}); CURRENT=$#words; PREFIX=$words[-1]; _deployctl`,
  fish: (line) => `complete -C 'deployctl ${line}' | head -n 1 | cut -f 1`,
};

test.each(Object.keys(DRIVERS))('%s completes commands, flags and choices', async (shell) => {
  const project = new Project();
  const { stdout: script } = await project.deployctl(['completion', shell]);
  project.write({ drive: [script, ...LINES.map(DRIVERS[shell])].join('\n') });
  const { stdout } = await project.start(requireProgram(shell), ['drive']).result;
  expect(stdout.trim().split('\n')).toEqual(OFFERS);
});
