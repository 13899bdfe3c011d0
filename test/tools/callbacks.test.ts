import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { Shimmed } from '../shimmed.ts';
import { privateFolder } from './runner.ts';
import { toolsBin } from './tools.ts';

const DUMP = `
import json, sqlite3, sys, zlib
database = sqlite3.connect(sys.argv[1])
database.row_factory = sqlite3.Row
def plain(value):
    return zlib.decompress(value).decode() if isinstance(value, bytes) else value
tables = "playbooks plays tasks results hosts files records labels".split()
print(json.dumps({t: [{k: plain(r[k]) for k in r.keys()} for r in database.execute(f"select * from {t}")] for t in tables}))`;

test('ARA records a run, and what ara_record gives it', async () => {
  const note = { hosts: 'a', gather_facts: false, tasks: [{ ara_record: { key: 'release', value: '{{ 3 + 4 }}.0' } }] };
  const project = await privateFolder({ 'project/noted.yml': JSON.stringify([{ import_playbook: 'site.yml' }, note]) });
  const python = join(toolsBin, 'python');
  const plugins = dirname((await project.call([python, '-m', 'ara.setup.callback_plugins'])).stdout.trim());
  const env = { ANSIBLE_CALLBACK_PLUGINS: `${plugins}/callback`, ANSIBLE_ACTION_PLUGINS: `${plugins}/action` };
  const run = await project.call('ansible-playbook -i inventory project/noted.yml -e db_password=hunter2', { env });
  expect(run.exitCode, run.output).toBe(0);
  expect(run.stderr).not.toContain('callback plugin');

  const { stdout } = await project.call([python, '-c', DUMP, join(project.home, '.ara/server/ansible.sqlite')]);
  const { playbooks, plays, tasks, results, hosts, files, records, labels } = JSON.parse(stdout);
  const names = (rows) => rows.map(({ name }) => name);
  expect(playbooks).toMatchObject([{ name: 'The site', status: 'completed', path: project.path('project/noted.yml') }]);
  expect(names(labels)).toEqual(expect.arrayContaining(['one', 'check:False', 'tags:all']));
  expect(names(plays)).toEqual(['First', 'nobody', 'a']);
  expect(tasks[0]).toMatchObject({ name: 'web : Write', action: 'copy', lineno: 1, status: 'completed' });
  expect(names(tasks.filter(({ handler }) => handler))).toEqual(['web : Reload']);
  expect(hosts.find(({ name }) => name === 'b')).toMatchObject({ ok: 15, changed: 2, skipped: 1, failed: 0 });
  expect(results.filter(({ task_id }) => task_id === tasks[0].id)).toMatchObject([{ changed: 1 }, { changed: 1 }]);
  expect(results.filter(({ started, ended }) => ended < started)).toEqual([]);
  expect(files.map(({ path }) => path.slice(project.folder.length))).toEqual(
    expect.arrayContaining(['/project/site.yml', '/project/more.yml', '/project/roles/web/handlers/main.yml']),
  );
  expect(records).toMatchObject([{ key: 'release', value: '"7.0"', playbook_id: playbooks[0].id }]);
  expect(stdout).not.toContain('hunter2');
});

test('profile_tasks tells the times of the run, although it hears of them later', async () => {
  const late = `
import os, time
from ansible_collections.ansible.posix.plugins.callback import profile_tasks
DOCUMENTATION = profile_tasks.DOCUMENTATION.replace("name: profile_tasks", "name: late")
class CallbackModule(profile_tasks.CallbackModule):
    def v2_playbook_on_start(self, playbook):
        while not os.path.exists("ended"):
            time.sleep(0.05)
`;
  const tasks = [
    { name: 'Slow', command: 'sleep 2' },
    { name: 'Last', command: 'touch ended' },
  ];
  const project = await Shimmed.create({
    'play.yml': JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks }]),
    'callback_plugins/late.py': late,
  });
  const env = { ANSIBLE_CALLBACKS_ENABLED: 'ansible.posix.profile_tasks,late', DEPLOYCTL_CALLBACK_TIMEOUT: '150' };
  const { stdout, output } = await project.call('ansible-playbook play.yml', { env });
  const seconds = [...stdout.matchAll(/^Slow -+ ([\d.]+)s$/gm)].map(([, time]) => Number(time));
  expect(seconds, output).toHaveLength(2);
  expect(Math.min(...seconds)).toBeGreaterThan(1.5);
  expect(stdout).toMatch(/^TASK \[Slow\] \*+\n\w+day .*\(0:00:/m);
});
