import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { useLab } from '../lab/use-lab.ts';
import { waitFor } from '../lab/wait.ts';
import { Content, playbook } from './content.ts';

const lab = await useLab({ hosts: [{ python: true }] });
const host = lab.host('h1');

const LEFTOVERS = `grep -laE '[d]eployctl-modules|sleep.60[1]' /proc/[0-9]*/cmdline 2>/dev/null; find /tmp /var/tmp -name '.deployctl*'`;
const leftovers = () => host.run(LEFTOVERS).catch(() => 'going');

function isRunning(pid: string): boolean {
  try {
    return readFileSync(`/proc/${pid}/cmdline`).length > 0;
  } catch {
    return false;
  }
}

test('a call in a kept interpreter is as one in a new process, whatever came before, with any ansible-core', async () => {
  const { exitCode, recap, output } = await new Content('kept').play(`run site.yml -i ${lab.inventoryFile}`);
  expect(exitCode, output.slice(-5000)).toBe(0);
  expect(recap.h1).toMatchObject({ ignored: 3 });
  expect(await leftovers()).toBe('');
});

test('a run that is killed while a module runs leaves nothing on the host, and breaks off no installation', async () => {
  const code = `import signal, subprocess
signal.signal(signal.SIGTERM, signal.SIG_IGN)
installer = subprocess.Popen("trap '' HUP; echo; cat; touch /srv/installed", shell=True, stdin=-1, stdout=-1)
installer.stdout.readline()
subprocess.call('touch /srv/begun; exec setsid sleep 601', shell=True)`;
  const tasks = [
    { python: { code: 'pass' }, become: false },
    { python: { code: 'pass' }, environment: { IDLE: 'yes' } },
    { python: { code } },
  ];
  const project = new Content('kept', {
    'site.yml': JSON.stringify([{ hosts: 'all', gather_facts: false, become: true, tasks }]),
  });
  const running = project.startDeployctl(['run', 'site.yml', '-i', lab.inventoryFile]);
  await waitFor('the module to begin', () => host.run('find /srv -name begun'));
  expect(await leftovers()).not.toBe('');
  running.child.kill('SIGKILL');
  await waitFor('all to be gone', async () => (await leftovers()) === '');
  await waitFor('the installer to finish', () => host.run('find /srv -name installed'));
});

test('a module that ends its own connection gets to its next step', async () => {
  const code = `import time
pid = os.getpid()
while not open('/proc/%d/comm' % pid).read().startswith('sshd'):
    pid = int(open('/proc/%d/stat' % pid).read().rsplit(')')[-1].split()[1])
os.kill(pid, 15)
time.sleep(0.3)
os.mkdir('/srv/restarted')`;
  const play = { hosts: 'all', gather_facts: false, become: true, tasks: [{ python: { code } }] };
  const project = new Content('kept', { 'site.yml': JSON.stringify([play]) });
  const { recap } = await project.play(`run site.yml -i ${lab.inventoryFile}`);
  expect(recap.h1).toMatchObject({ unreachable: 1 });
  await waitFor('the module to finish', () => host.run('find /srv -name restarted'));
  await waitFor('all to be gone', async () => (await leftovers()) === '');
});

test('a killed run leaves no busy plugin on the controller, nor what that has started', async () => {
  const busy = (file: string) =>
    `os.system('sleep 601 & echo $PPID $! > ${file}.new; mv ${file}.new ${file}'); __import__('time').sleep(601)`;
  const project = new Content('actions', {
    'filter_plugins/busy.py': `import os\nclass FilterModule:\n  def filters(self): return {'busy': lambda _: exec("${busy('filter')}")}`,
    'site.yml': playbook({
      snippet: { code: `{% if inventory_hostname == 'a' %}${busy('action')}{% else %}{{ 1 | busy }}{% endif %}` },
    }),
  });
  const running = project.startDeployctl(['run', 'site.yml', '-i', 'a,b,']);
  const files = ['action', 'filter'];
  await waitFor('both to be busy', () => files.every((file) => existsSync(project.path(file))));
  const pids = files.flatMap((file) => project.read(file).trim().split(' '));
  expect(pids.filter(isRunning)).toHaveLength(4);
  running.child.kill('SIGKILL');
  await waitFor('all to have ended', () => !pids.some(isRunning));
});
