import { chmodSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findingsOf } from '../../src/report/page/findings.ts';
import { reportPage } from '../../src/report/page/page.ts';
import { Project } from '../project.ts';

const MARKUP = `</pre></title><script>alert("1")</script><img src='x'>`;

function open(tasks, files = {}) {
  return new Project({ 'site.yml': `- hosts: localhost\n  gather_facts: false\n  tasks:${tasks}`, ...files });
}

test("the page covers a resumed run, is private, and keeps hosts' text as text", async () => {
  const project = open(
    `
  - {name: "{{ lookup('file', 'markup') }}", copy: {src: markup, dest: motd, mode: "644"}}
  - shell: test -e mended || { cat markup >&2; exit 1; }`,
    { markup: MARKUP, motd: 'old\n', 'page.html': '' },
  );
  chmodSync(project.path('motd'), 0o644);
  expect((await project.deployctl(['run', 'site.yml'])).stdout).not.toContain('-old');
  project.write({ mended: '' });
  await project.deployctl(['run', '--resume']);
  expect((await project.deployctl(['report', '-o', 'page.html'])).stdout).toBe('page.html\n');
  const page = project.read('page.html');
  expect(statSync(project.path('page.html')).mode & 0o777).toBe(0o600);
  expect(page).toContain('with the 1 run that it resumed');
  expect(page).toContain('<del>-old</del>');
  expect(page).toContain('non-zero return code\n&#60;/pre&#62;');
  expect(page).toContain("default-src 'none'");
  expect(page).not.toMatch(/<script|<img|https?:| style=/);
});

test('without --diff, a journal keeps no diff that may be secret', async () => {
  const project = open(`
  - copy: {content: hush-1, dest: a, mode: "600"}
  - {copy: {content: hush-2, dest: b, mode: "644"}, diff: false}
  - {copy: {content: hush-3, dest: c, mode: "644"}, no_log: true}
  - copy: {content: "password = hush-4", dest: d, mode: "644"}
  - copy: {content: plain, dest: e, mode: "644"}`);
  await project.deployctl(['run', 'site.yml']);
  const { runs, changes } = JSON.parse((await project.deployctl(['report', '--json'])).stdout);
  expect(changes.map(({ diff }) => diff?.match(/Not kept|\+plain/)[0])).toEqual([
    'Not kept',
    undefined,
    undefined,
    'Not kept',
    '+plain',
  ]);
  expect(readFileSync(join(project.home, '.local/state/deployctl/runs', `${runs[0].id}.jsonl`), 'utf8')).not.toContain(
    'hush',
  );
});

test('250 hosts and 400 tasks make a page of bounded size, with the failed host first', () => {
  const hosts = Array.from({ length: 250 }, (_, index) => `node${index + 1}`);
  const tasks = Array.from({ length: 400 }, (_, task) => ({
    name: `task ${task}`,
    run: 'id',
    results: hosts.map((host) => {
      const status = host === 'node77' && task === 399 ? 'failed' : 'ok';
      return { host, status, from: task * 10, at: task * 10 + 9, changes: [] };
    }),
  }));
  const header = { id: 'id', started: 0, command: 'run', playbooks: ['site.yml'] };
  const history = {
    header,
    provenance: { controller: 'ops' },
    state: 'failed',
    duration: 4000,
    hosts,
    tasks,
    isCut: false,
  };
  const page = reportPage(findingsOf([history]), history);
  expect(page.length).toBeLessThan(3 * 2 ** 20);
  expect(page.match(/title="(node\d+)"/)[1]).toBe('node77');
  expect(page).toContain('task 399: failed');
});
