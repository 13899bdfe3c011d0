import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runCli } from '../../project.ts';

const RUN = ['run', 'site.yml', '-i', 'a,', '-c', 'local'];
const site = (tasks) => ({ 'site.yml': JSON.stringify([{ hosts: 'a', gather_facts: false, tasks }]) });
const COUNT = `
import { defineModule } from 'deployctl';
export default defineModule({
  parameters: { to: { type: 'int', required: true } },
  async plan({ to }, host) {
    if (to < 0) throw new Error('cannot count down');
    const before: string | undefined = await host.readFile('count');
    const change = await host.planFile('count', String(to));
    return { changes: [change, change && host.planCommand(['touch', 'ran'])], result: { before: before ?? null } };
  },
});`;

test('a module gets checked arguments, check mode and diff', async () => {
  const tasks = [{ count: 'to=2', register: 'r' }, { debug: { var: 'r.before' } }];
  const { project, stdout } = await runCli({ ...site(tasks), 'library/count.ts': COUNT }, [
    ...RUN,
    '--check',
    '--diff',
  ]);
  expect(stdout).toContain('+2');
  expect(['count', 'ran'].filter((name) => existsSync(project.path(name)))).toEqual([]);
  expect((await project.deployctl(RUN)).recap.a.changed).toBe(1);
  const again = await project.deployctl(RUN);
  expect([again.recap.a.changed, again.stdout]).toEqual([0, expect.stringContaining('"r.before": "2"')]);
});

test.each([
  [2, 'cannot count down', COUNT, 'to=-1'],
  [2, "'to' must be a whole number", COUNT, 'to=x'],
  [4, 'count.ts:2:11', '\nconst a = ;', ''],
  [4, 'exports no module', 'export const other = 1;', ''],
])('exit %i: %s', async (code, message, source, args) => {
  const { exitCode, output } = await runCli({ ...site([{ count: args }]), 'library/count.ts': source }, RUN);
  expect([exitCode, output]).toEqual([code, expect.stringContaining(message)]);
});

test("a collection's filter takes positional and named arguments, and what it returns stays text", async () => {
  const filter = 'export default { wrap: (text, left, { right }) => left + text + right };';
  const files = {
    ...site([{ copy: { dest: 'out', content: "{{ '1 + 1' | acme.tools.wrap('{' * 2, right='}' * 2) }}" } }]),
    'collections/ansible_collections/acme/tools/plugins/filter/text.mjs': filter,
  };
  const { project, output } = await runCli(files, RUN);
  expect(project.read('out'), output).toBe('{{1 + 1}}');
});
