// What a release has stored must open in every later one. Add cases for a new format; never change these.
import { expect, test } from 'vitest';
import { loadYaml } from '../../src/formats/yaml-load.ts';
import { Digests } from '../../src/journal/digests.ts';
import { restoreOutcome } from '../../src/journal/outcomes.ts';
import { Project } from '../project.ts';
import { writeFiles } from '../write-files.ts';

const ID = '20260301-021500-000abcd';
const STEP = `{"type":"step","task":1,"variables":{},"end":"finished","notifications":["reload"],"outcome":{"dict":["result",{"dict":["changed",true,"size",{"float":"2"},"inode",{"int":"9007199254740993"}]}]},"host":"node1","name":"Write","text":"a","context":"b","files":{}}`;
const JOURNAL = `{"type":"run","format":1,"id":"${ID}","started":1772331300000,"folder":"/srv/site","command":"run","playbooks":["site.yml"],"keepsUndo":true,"flags":{"inventory":["hosts"]},"withheld":[],"checkMode":false,"resumes":[],"machine":"controller.example","pid":1}
{"type":"play","at":1,"name":"all","hosts":["node1"]}
{"type":"task","at":2,"id":1,"name":"Write","action":"copy","handler":false}
${STEP}
{"type":"result","task":1,"host":"node1","from":2,"at":40,"status":"changed","changes":[{"kind":"file","summary":"write /etc/motd"}]}
{"type":"task","at":41,"id":2,"na`;

test('a journal that a kill cut short is listed and reported', async () => {
  const project = new Project();
  writeFiles(project.home, { [`.local/state/deployctl/runs/${ID}.jsonl`]: JOURNAL });
  const { runs } = JSON.parse((await project.deployctl(['runs', '--json'])).stdout);
  expect(runs).toMatchObject([{ id: ID, state: 'killed', hosts: 1, changed: 1, playbooks: ['site.yml'] }]);
  await project.deployctl(['report', '-o', 'page.html']);
  expect(project.read('page.html')).toContain('write /etc/motd');
});

test('a stored outcome keeps its types and notifications', () => {
  const { status, result, notifications } = restoreOutcome(JSON.parse(STEP));
  expect([status, result.get('size'), result.get('inode'), notifications]).toEqual([
    'changed',
    2,
    2n ** 53n + 1n,
    ['reload'],
  ]);
});

test("a task's digest is the one that earlier releases stored", () => {
  const task = loadYaml('{name: Write, copy: {dest: "{{ path }}", mode: 0644}, loop: [1.5, true, null]}', 'site.yml');
  expect(new Digests(Buffer.from('key')).data(task)).toMatchInlineSnapshot(`"iVNRVwKi7qXy"`);
});
