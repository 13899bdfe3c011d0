// What people do between a failure and its resume.
import { expect, test } from 'vitest';
import { failedRun, gate, log, RESUME, refused, resumed, site, words } from '../journal/broken-runs.ts';

test('a command that was renamed as it was mended is not run again unasked where it had finished', async () => {
  const project = await failedRun(
    site([{ name: 'typo', shell: `${gate.shell} && ${log('migrate').shell}` }, log('last')]),
  );
  project.write(site([log('migrate'), log('last')]));
  await refused(project, "b has finished 'typo', which is gone");
  await resumed(project, '--unsure', 'skip');
  for (const host of ['a', 'b']) expect(words(project, host)).toEqual(['migrate', 'last']);
});

test.each([[['-l', 'b']], [[]]])('a resume of one host leaves the other resumable with %j', async (flags) => {
  const tasks = [log('first'), log('once', { run_once: true }), { shell: 'test -e mended' }, log('last')];
  const project = await failedRun(site(tasks));
  await resumed(project, '-l', 'a');
  await resumed(project, ...flags);
  expect([words(project, 'a'), words(project, 'b')]).toEqual([
    ['first', 'once', 'last'],
    ['first', 'last'],
  ]);
  expect((await project.deployctl(RESUME)).stderr).toContain('nothing to resume');
});

test.each([
  ['template', { 'conf.j2': 'good\n' }, 'bad'],
  ['variable', {}, 'good'],
])(
  'with --accept-changes a mended %s is written again, with its edits, and no command is repeated',
  async (_, edit, value) => {
    const tasks = [
      log('migrate'),
      { set_fact: { derived: '{{ value }}' } },
      { template: { src: 'conf.j2', dest: 'conf-{{ inventory_hostname }}' }, notify: 'restart' },
      { lineinfile: { path: 'conf-{{ inventory_hostname }}', line: 'added' } },
    ];
    const handlers = [
      { name: 'restart', shell: 'grep good conf-{{ inventory_hostname }} >> log-{{ inventory_hostname }}' },
    ];
    const project = await failedRun({
      ...site(tasks, { handlers, vars: { value: 'bad' } }),
      'conf.j2': '{{ derived }}\n',
    });
    project.write({ ...site(tasks, { handlers, vars: { value } }), ...edit });
    await refused(project, 'that task is played again');
    await resumed(project, '--accept-changes');
    expect([project.read('conf-a'), words(project, 'a')]).toEqual(['good\nadded\n', ['migrate', 'good']]);
  },
);

const look = { stat: { path: 'mended' }, register: 'found' };

test('a check that failed looks at the host again', async () => {
  const tasks = [
    log('first'),
    look,
    log('skipped', { when: 'found.stat.exists' }),
    { set_fact: { ready: '{{ found.stat.exists }}' } },
    { assert: { that: 'ready' } },
  ];
  const project = await failedRun(site(tasks));
  await resumed(project);
  expect(words(project, 'a')).toEqual(['first', 'skipped']);
});

test('what was seen before a change stays as it was seen', async () => {
  const project = await failedRun(site([look, log('first'), { assert: { that: 'found.stat.exists' } }]));
  expect((await project.deployctl(RESUME)).exitCode).toBe(2);
  expect(words(project, 'a')).toEqual(['first']);
});

test('a file that exec has changed in the meantime earns a warning', async () => {
  const project = await failedRun(site([log('first'), gate]));
  await project.deployctl(['exec', 'a', ...RESUME.slice(2, -1), '-m', 'file', '-a', 'path=log-a state=absent']);
  expect((await resumed(project)).stderr).toContain('has changed a in the meantime');
});

test('the finished items of a loop that was renamed are not run again unasked', async () => {
  const loop = (name: string, items: string[]) =>
    site([{ name, shell: `test {{ item }} != bad && ${log('{{ item }}').shell}`, loop: items }]);
  const project = await failedRun(loop('old', ['x', 'bad']));
  project.write(loop('new', ['x', 'good']));
  await refused(project, "has finished items of 'old'");
  await resumed(project, '--unsure', 'skip');
  expect(words(project, 'a')).toEqual(['x', 'good']);
});

test.each([
  ['changed_when', {}],
  ['changed_when', { loop: [1] }],
  ['until', {}],
])('a command that failed only by a typo in %s is not run again unasked (%j)', async (keyword, more) => {
  const job = (field: string) =>
    site([log('job', { register: 'job', [keyword]: `job.${field} == ''`, ...more }), log('last')]);
  const project = await failedRun(job('stdot'));
  project.write(job('stdout'));
  await refused(project, 'failed only in a condition');
  await resumed(project, '--unsure', 'skip');
  expect(words(project, 'a')).toEqual(['job', 'last']);
});

test('an attempt that was refused leaves no flags behind', async () => {
  const project = await failedRun(site([log('first'), gate, log('last', { tags: 'late' })]));
  await refused(project, 'Other --tags', '--tags', 'late');
  expect((await resumed(project)).stdout).toContain('TASK [gate]');
  expect(words(project, 'a')).toEqual(['first', 'last']);
});
