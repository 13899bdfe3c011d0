// A kept shell must be what a new login would give.
import { describe, expect, test } from 'vitest';
import { BecomeError } from '../../src/transport/contract.ts';
import { sh } from '../../src/transport/script.ts';
import { useLab } from '../lab/use-lab.ts';
import { code, openPool, output, targetOf } from './connect.ts';

const setup = `
  for service in sshd sudo; do
    printf 'session required %s\\n' 'pam_env.so readenv=1' pam_limits.so >>/etc/pam.d/$service
  done
  mkdir -p /etc/security/limits.d
  touch /etc/environment`;
const sshdConfig = ['UsePAM yes'];
const lab = await useLab({
  hosts: [
    { setup, sshdConfig },
    { setup: `${setup}; ln -sf bash /bin/sh`, sshdConfig },
  ],
});
const [dash, bash] = lab.hosts;
const root = () => ({ method: 'sudo', user: 'root' });

/** A connection of a new account, with both of its shells running. */
async function logIn(host, user, kind = 'ssh') {
  await host.run(`useradd -m -s /bin/bash ${user} && cp -r /home/ops/.ssh /home/${user} && chown -R ${user} /home/${user}
    echo '${user} ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/${user}`);
  const warnings = [];
  const connection = openPool({ warn: (text) => warnings.push(text) }).get(targetOf(lab, host, { user, kind }));
  const ask = (script, become = undefined) => output(connection, script, become);
  // As a module does: its script is not looked at for hints.
  const change = async (text) => {
    const reply = await connection.request({ script: code(text), wellBehaved: true }, root());
    expect([reply.status, reply.stderr.toString()]).toEqual([0, '']);
  };
  const shells = async () => [await ask('echo $$'), await ask('echo $$', root())];
  await shells();
  return { connection, ask, change, shells, warnings };
}

describe.each([
  ['dash', dash, 'ssh'],
  ['bash and the system ssh', bash, 'openssh'],
])('with %s', (_, host, kind) => {
  test('the environment, limits, groups, shell, home and profile are those of a new login', async () => {
    const { ask, change, warnings } = await logIn(host, 'ann', kind);
    await change('echo SITE=one >>/etc/environment');
    expect([await ask('echo $SITE', root()), await ask('echo $SITE')]).toEqual(['one', 'one']);
    await change("printf '%s hard nofile 777\\n' ann root >/etc/security/limits.d/ann.conf");
    expect([await ask('ulimit -Hn'), await ask('ulimit -Hn', root())]).toEqual(['777', '777']);
    await change('gpasswd -a ann adm');
    expect(await ask('id -Gn')).toBe('ann adm');
    await change('echo export FROM=bashrc >/home/ann/.bashrc');
    expect(await ask('echo $FROM')).toBe('bashrc');
    await change('echo "Defaults:ann secure_path=/opt:/usr/sbin:/usr/bin" >>/etc/sudoers.d/ann');
    expect(await ask('echo $PATH', root())).toBe('/opt:/usr/sbin:/usr/bin');
    await change("cp -a /home/ann /srv/ann; sed -i 's|/home/ann:/bin/bash|/srv/ann:/bin/dash|' /etc/passwd");
    expect(await ask('echo $SHELL $HOME $PWD')).toBe('/bin/dash /srv/ann /srv/ann');
    expect(warnings).toEqual([]);
  });

  test('a working folder that is mounted over, or replaced, is left', async () => {
    const { ask, change } = await logIn(host, 'bob', kind);
    await change('cp -a /home/bob /srv/bob; echo mounted >/srv/bob/which; mount --bind /srv/bob /home/bob');
    expect([await ask('cat which'), await ask('cat which', root())]).toEqual(['mounted', 'mounted']);
    await change('cd /; umount -l /home/bob; rm -r /home/bob; echo moved >/srv/bob/which; cp -a /srv/bob /home/bob');
    expect(await ask('cat which')).toBe('moved');
  });
});

test('a file that is restored with its old time is noticed', async () => {
  const { ask } = await logIn(dash, 'cat');
  await ask('echo SITE=old >/srv/saved; touch -d 2001-01-01 /srv/saved; cp -p /srv/saved /etc/environment', root());
  expect(await ask('echo $SITE')).toBe('old');
});

test('a refused request runs once, with its input', async () => {
  const { connection, ask, change } = await logIn(dash, 'dan');
  await change('gpasswd -a dan adm');
  await connection.request({ script: sh`cat >>taken`, stdin: Buffer.alloc(300_000) });
  expect(await ask('wc -c <taken')).toBe('300000');
});

test('changes that no login reads keep the shells', async () => {
  const { change, shells } = await logIn(dash, 'eve');
  const before = await shells();
  await change('useradd other; echo x >/etc/other.conf; touch /home/eve/file');
  expect(await shells()).toEqual(before);
});

test('a play that closes its own way in goes on over the old connection', async () => {
  const { ask, change, warnings } = await logIn(dash, 'fay');
  await change('rm /home/fay/.ssh/authorized_keys; gpasswd -a fay adm');
  expect([await ask('id -Gn'), await ask('id -un', root())]).toEqual(['fay', 'root']);
  expect(warnings).toEqual([expect.stringContaining('keeps the groups, limits and environment of its first login')]);
});

test('a task that takes away its right to become finishes, and the next one fails', async () => {
  const { ask } = await logIn(dash, 'gus');
  const task = root();
  await ask('rm /etc/sudoers.d/gus', task);
  expect(await ask('id -un', task)).toBe('root');
  await expect(ask('id -un', root())).rejects.toThrow(BecomeError);
});

test("others' groups, and a folder that only root can list, cost no new connection", async () => {
  await dash.run('groupadd crew; touch /etc/security/limits.d/own.conf; chmod 750 /etc/security/limits.d');
  const { ask, change } = await logIn(dash, 'cal');
  await change('usermod -aG crew cal');
  const first = await ask('echo $SSH_CONNECTION');
  for (const name of ['mate1', 'mate2']) {
    await change(`useradd -G crew ${name}`);
    expect([await ask('id -un', root()), await ask('echo $SSH_CONNECTION')]).toEqual(['root', first]);
  }
  await dash.run('chmod 755 /etc/security/limits.d');
});
