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

test('a callback gets variables and arguments, without their secrets', async () => {
  const nosy = `
import json
from ansible.plugins.callback import CallbackBase
class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    def note(self, value):
        self._display.display("NOTE " + json.dumps(value).encode().hex())
    def v2_playbook_on_play_start(self, play):
        manager = play.get_variable_manager()
        self.note([manager.extra_vars, manager.get_vars(play=play)["vars"], manager.get_vars()["hostvars"]["a"]])
    def v2_playbook_on_task_start(self, task, is_conditional):
        self.note(task.args)
    def v2_runner_on_ok(self, result):
        self.note(result._task.args)
    def v2_runner_retry(self, result):
        self.note(result._result)
`;
  const tasks = [
    { debug: { msg: '{{ colour }}' } },
    {
      set_fact: {
        made: '{{ vaulted | reverse }}',
        object: { kind: 'Secret', stringData: { a: 'hunter2' } },
        headers: { Authorization: 'Bearer hunter2' },
      },
    },
    { command: 'true --password=hunter2' },
    { command: 'echo hunter2', no_log: '{{ true }}', register: 'hidden' },
    { shell: 'echo {{ vaulted }} | rev', register: 'tried', until: 'tried.attempts == 2', delay: 0 },
    { debug: { msg: '{{ hidden.stdout }}' } },
  ];
  const project = await Shimmed.create({
    'play.yml': JSON.stringify([{ hosts: 'a', gather_facts: false, vars: { shade: '{{ colour }}' }, tasks }]),
    hosts: 'a ansible_connection=local colour=blue ansible_password=hunter2',
    'host_vars/a.yml': 'vaulted: unspeakable-1',
    'callback_plugins/nosy.py': nosy,
    password: 'vault-secret',
  });
  const env = { ANSIBLE_VAULT_PASSWORD_FILE: 'password', DEPLOYCTL_CALLBACK_TIMEOUT: '150' };
  await project.call('ansible-vault encrypt host_vars/a.yml', { env });
  const { stdout, stderr } = await project.call('ansible-playbook -i hosts play.yml -e size=3 -e api_token=hunter2', {
    env,
  });
  expect(stderr).toBe('');
  // In hex, so that the masking of what the plugin prints hides no leak.
  const notes = [...stdout.matchAll(/^NOTE (.*)/gm)].map(([, hex]) => JSON.parse(Buffer.from(hex, 'hex').toString()));
  expect(notes.slice(0, 3)).toMatchObject([
    [{ size: '3', api_token: '********' }, { shade: '{{ colour }}' }, { colour: 'blue', vaulted: '********' }],
    { msg: '{{ colour }}' },
    { msg: 'blue' },
  ]);
  expect(notes).toHaveLength(14);
  expect(JSON.stringify(notes)).not.toMatch(/hunter2|unspeakable|elbakaepsnu/);
});
