import { execFileSync, spawn } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { UnreachableError } from '../../../src/transport/contract.ts';
import { useLab } from '../../lab/use-lab.ts';
import { code, openPool, output, targetOf } from '../connect.ts';

const PASSWORD = `it's a "pass" $word`;
const lab = await useLab({
  hosts: [
    {
      sshdConfig: [
        'Port 22',
        'Port 2222',
        'HostKey /etc/ssh/ecdsa',
        'HostKey /etc/ssh/ssh_host_ed25519_key',
        'HostCertificate /etc/ssh/ecdsa-cert.pub',
        'TrustedUserCAKeys /etc/ssh/ca.pub',
        'KbdInteractiveAuthentication yes',
        'AcceptEnv COLOUR',
      ],
      setup: `sed -i 's/pam_unix.so/& nodelay/' /etc/pam.d/common-auth
        cd /etc/ssh; for key in ecdsa ca; do ssh-keygen -q -t ecdsa -N '' -C '' -f $key; done
        ssh-keygen -q -s ca -h -I host -n certified ecdsa.pub`,
    },
    { sshdConfig: ['RekeyLimit 1M'] },
    { sshdConfig: ['AllowTcpForwarding no', 'MaxSessions 2'] },
  ],
});
const [h1, h2, h3] = lab.hosts;
await h1.run('chpasswd', `ops:${PASSWORD}\n`);
appendFileSync(lab.knownHostsFile, `${h1.address} ${await h1.read('/etc/ssh/ecdsa.pub')}`);

function file(text = '') {
  const path = join(lab.folder, randomUUID().slice(0, 8));
  writeFileSync(path, text, { mode: 0o600 });
  return path;
}

function newKey(...flags) {
  const path = join(lab.folder, randomUUID().slice(0, 8));
  execFileSync('ssh-keygen', ['-q', '-a', '1', '-t', 'ed25519', '-N', '', ...flags, '-f', path]);
  return path;
}

async function authorizedKey(...flags) {
  const path = newKey(...flags);
  await h1.run('cat >>/home/ops/.ssh/authorized_keys', readFileSync(`${path}.pub`));
  return path;
}

async function certifiedKey() {
  const path = newKey();
  execFileSync('ssh-keygen', ['-q', '-s', file(await h1.read('/etc/ssh/ca')), '-I', 'ops', '-n', 'ops', `${path}.pub`]);
  return path;
}

async function agentWith(...keys) {
  const socket = join(lab.folder, randomUUID().slice(0, 8));
  const agent = spawn('ssh-agent', ['-D', '-a', socket], { stdio: 'ignore' });
  onTestFinished(() => void agent.kill());
  await vi.waitUntil(() => existsSync(socket), { timeout: 60_000 });
  execFileSync('ssh-add', ['-q', ...keys], { env: { ...process.env, SSH_AUTH_SOCK: socket } });
  return socket;
}

const knowing = (text) => `UserKnownHostsFile=${file(text)}`;
const reach = (host, more = {}, operator = {}) => output(openPool(operator).get(targetOf(lab, host, more)), 'hostname');

describe.each(['ssh', 'openssh'])('%s', (kind) => {
  test('logs in with a password, and says when it is wrong', async () => {
    for (const method of ['password', 'keyboard-interactive']) {
      const options = [`PreferredAuthentications=${method}`];
      expect(await reach(h1, { kind, options, password: PASSWORD })).toBe('h1');
    }
    await expect(reach(h1, { kind, privateKeyFile: newKey(), password: 'no' })).rejects.toThrow('Permission denied');
  });

  test('asks once for the passphrase of a key', async () => {
    const privateKeyFile = await authorizedKey('-N', 'open sesame');
    const askSecret = vi.fn(async () => 'open sesame');
    const pool = openPool({ askSecret });
    const logins = [22, 2222].map((port) =>
      output(pool.get(targetOf(lab, h1, { kind, port, privateKeyFile })), 'hostname'),
    );
    expect(await Promise.all(logins)).toEqual(['h1', 'h1']);
    expect(askSecret).toHaveBeenCalledOnce();
    await expect(reach(h1, { kind, privateKeyFile })).rejects.toThrow('Permission denied');
  });

  test('refuses a changed host key without asking', async () => {
    const confirm = vi.fn(async () => true);
    const refused = reach(h1, { kind, options: [knowing(`${h1.address} ${h2.publicKey}\n`)] }, { confirm });
    await expect(refused).rejects.toThrow(/has changed/);
    await expect(refused).rejects.toThrow(UnreachableError);
    expect(confirm).not.toHaveBeenCalled();
  });

  test('asks about unknown hosts one at a time, and remembers the answer', async () => {
    const options = [knowing(''), 'HashKnownHosts=yes'];
    await expect(reach(h1, { kind, options })).rejects.toMatchObject({ hint: expect.stringContaining('accept-new') });
    await expect(reach(h1, { kind, options }, { confirm: async () => false })).rejects.toThrow('verification failed');
    const events = [];
    const confirm = async (question) => {
      events.push(question.includes('SHA256:') && 'asked');
      await new Promise((resolve) => setTimeout(resolve, 100));
      return events.push('answered') > 0;
    };
    const pool = openPool({ confirm });
    await Promise.all([h1, h2].map((host) => output(pool.get(targetOf(lab, host, { kind, options })), 'true')));
    expect(events).toEqual(['asked', 'answered', 'asked', 'answered']);
    for (const other of ['ssh', 'openssh']) expect(await reach(h2, { kind: other, options })).toBe('h2');
  });

  test('dials from the host, and names the cause when it cannot', async () => {
    const pool = openPool();
    const connection = pool.get(targetOf(lab, h1, { kind }));
    const stream = await connection.dial('127.0.0.1', 2222);
    expect(String((await once(stream, 'data'))[0])).toMatch(/^SSH-2.0/);
    stream.destroy();
    await expect(connection.dial('127.0.0.1', 9)).rejects.toThrow('Connection refused');
    await expect(pool.get(targetOf(lab, h3, { kind })).dial('127.0.0.1', 22)).rejects.toThrow('forbids TCP forwarding');
  });

  test('serves many requests and users within a small MaxSessions', async () => {
    const connection = openPool().get(targetOf(lab, h3, { kind }));
    const users = ['root', 'nobody', 'daemon', 'root', 'root', 'nobody'];
    const names = users.map((user) => output(connection, 'sleep 0.1; id -un', { method: 'sudo', user }));
    expect(await Promise.all(names)).toEqual(users);
  });

  test('follows a chain of jump hosts from the configuration', async () => {
    const config = file(`Host h3\n  ProxyJump h1:2222,h2\n${readFileSync(lab.sshConfigFile, 'utf8')}`);
    const connection = openPool().get(targetOf(lab, h3, { kind, address: 'h3', sshArguments: ['-F', config] }));
    expect(await output(connection, 'echo "${SSH_CLIENT%% *}"')).toBe(h2.address);
  });

  test('says why a jump host was of no use', async () => {
    const config = file(`Host h1\n  ProxyJump h3\n${readFileSync(lab.sshConfigFile, 'utf8')}`);
    await expect(reach(h1, { kind, address: 'h1', sshArguments: ['-F', config] })).rejects.toThrow(
      /forbids|prohibited/,
    );
  });

  test('connects again after close, and after a refusal', async () => {
    const connection = openPool().get(targetOf(lab, h2, { kind }));
    const before = await output(connection, 'echo $SSH_CLIENT');
    await connection.close();
    expect(await output(connection, 'echo $SSH_CLIENT')).not.toBe(before);
    await expect(reach(h2, { kind, port: 9, retries: 1 })).rejects.toThrow(/connection refused/i);
  });
});

describe('keys', () => {
  test.each([
    ['RSA', ['-t', 'rsa', '-b', '2048']],
    ['ECDSA in PEM', ['-t', 'ecdsa', '-m', 'PEM']],
    ['PKCS #8, which only OpenSSH reads', ['-t', 'ecdsa', '-m', 'PKCS8']],
  ])('%s', async (_, flags) => {
    expect(await reach(h1, { privateKeyFile: await authorizedKey(...flags) })).toBe('h1');
  });

  test('an agent, also when it holds more keys than the host will look at', async () => {
    const key = await authorizedKey('-t', 'rsa', '-b', '2048');
    const full = await agentWith(...Array.from({ length: 7 }, () => newKey()), key);
    expect(await reach(h1, { privateKeyFile: `${key}.pub`, options: [`IdentityAgent=${full}`] })).toBe('h1');
    const options = [`IdentityAgent=${await agentWith(key)}`];
    expect(await reach(h1, { privateKeyFile: newKey(), options })).toBe('h1');
    await expect(reach(h1, { privateKeyFile: newKey(), options: [...options, 'IdentitiesOnly=yes'] })).rejects.toThrow(
      'denied',
    );
  });

  test('a certificate beside the key, or only in the agent', async () => {
    const key = await certifiedKey();
    expect(await reach(h1, { privateKeyFile: key })).toBe('h1');
    expect(await reach(h1, { privateKeyFile: newKey(), options: [`IdentityAgent=${await agentWith(key)}`] })).toBe(
      'h1',
    );
  });

  test('a missing key file is named', async () => {
    const hint = expect.stringContaining('/no/such/key does not exist');
    await expect(reach(h1, { privateKeyFile: '/no/such/key' })).rejects.toMatchObject({ hint });
  });
});

describe('host keys', () => {
  test('new session keys in the middle of a transfer', async () => {
    const stdin = randomBytes(8_000_000);
    const { stdout } = await openPool()
      .get(targetOf(lab, h2))
      .request({ script: code('cat'), stdin });
    expect(stdout.equals(stdin)).toBe(true);
  });

  test('the type that is known is the one asked for', async () => {
    expect(await reach(h1, { options: [knowing(`${h1.address} ${await h1.read('/etc/ssh/ecdsa.pub')}`)] })).toBe('h1');
  });

  test('@cert-authority', async () => {
    const authority = knowing(`@cert-authority cert* ${await h1.read('/etc/ssh/ca.pub')}`);
    expect(await reach(h1, { options: [authority, 'HostKeyAlias=certified'] })).toBe('h1');
  });

  test('@revoked holds even when checking is off', async () => {
    const options = [knowing(`${h2.address} ${h2.publicKey}\n@revoked * ${h2.publicKey}\n`)];
    await expect(reach(h2, { options, hostKeyChecking: false })).rejects.toThrow('is revoked');
  });

  test('accept-new records a key under its port, and yes never asks', async () => {
    const known = file('# no final newline');
    const options = (mode) => [`UserKnownHostsFile=${known}`, `StrictHostKeyChecking=${mode}`];
    await expect(reach(h1, { port: 2222, options: options('yes') }, { confirm: async () => true })).rejects.toThrow(
      'not known',
    );
    await reach(h1, { port: 2222, options: options('accept-new') });
    expect(readFileSync(known, 'utf8')).toBe(`# no final newline\n[${h1.address}]:2222 ${h1.publicKey}\n`);
  });

  test('with checking off, a changed key gets a warning and no password', async () => {
    const changed = { hostKeyChecking: false, options: [knowing(`${h1.address} ${h2.publicKey}\n`)] };
    const warn = vi.fn();
    expect(await reach(h1, changed, { warn })).toBe('h1');
    expect(warn).toHaveBeenCalledWith(expect.stringContaining('has changed'));
    await expect(reach(h1, { ...changed, privateKeyFile: newKey(), password: PASSWORD })).rejects.toThrow('denied');
  });
});

describe('routes', () => {
  const viaConfig = (host, text) => {
    const config = file(`${text}\n${readFileSync(lab.sshConfigFile, 'utf8')}`);
    return { address: host.name, sshArguments: ['-F', config] };
  };

  test('hosts behind a jump host share one connection to it', async () => {
    const logins = async () => (await h2.read('/var/log/sshd.log')).split('Accepted publickey').length;
    const before = await logins();
    const pool = openPool();
    const { sshArguments } = viaConfig(h1, 'Host h1 h3\n  ProxyJump h2');
    await Promise.all(
      [h1, h3].map((host) => output(pool.get(targetOf(lab, host, { address: host.name, sshArguments })), 'true')),
    );
    expect(await logins()).toBe(before + 1);
  });

  test('the password of a jump host is asked for, and its lost connection is made again', async () => {
    const askSecret = vi.fn(async () => PASSWORD);
    const route = viaConfig(h2, 'Host h2\n  ProxyJump h1\nHost h1\n  PubkeyAuthentication no');
    const connection = openPool({ askSecret }).get(targetOf(lab, h2, route));
    const onOutput = () => h1.killSessions();
    await expect(connection.request({ script: code('echo started; sleep 1000'), onOutput })).rejects.toThrow(
      'outcome is unknown',
    );
    expect(await output(connection, 'hostname')).toBe('h2');
    expect(askSecret).toHaveBeenCalledWith(expect.stringContaining(`ops@${h1.address}`));
  });

  test('a controller without OpenSSH', async () => {
    vi.stubEnv('PATH', '/nowhere');
    onTestFinished(() => void vi.unstubAllEnvs());
    const sshArguments = ['-C', `-oUserKnownHostsFile=${lab.knownHostsFile}`];
    const hasOwnConfig = existsSync(join(userInfo().homedir, '.ssh/config'));
    const outcome = await reach(h2, { sshArguments }).catch((error) => error.message);
    expect(outcome).toBe(hasOwnConfig ? 'Reading ~/.ssh/config needs the ssh program.' : 'h2');
    await expect(reach(h2)).rejects.toThrow('needs the ssh program');
  });

  test('a jump host that needs OpenSSH', async () => {
    const config = `Host h2\n  ProxyJump h1\nHost h1\n  IdentityFile ${await certifiedKey()}`;
    expect(await reach(h2, viaConfig(h2, config))).toBe('h2');
  });

  test('a jump host that forbids forwarding, is down, or is its own jump host', async () => {
    await expect(reach(h1, viaConfig(h1, 'Host h1\n  ProxyJump h3'))).rejects.toThrow('forbids TCP forwarding');
    await expect(reach(h1, viaConfig(h1, 'Host h1\n  ProxyJump h3:9'))).rejects.toThrow(/jump host.*refused/);
    await expect(reach(h1, viaConfig(h1, 'Host h1\n  ProxyJump h2\nHost h2\n  ProxyJump h1'))).rejects.toThrow(
      'more than 8',
    );
  });

  test('ProxyCommand, and what it said when it fails', async () => {
    expect(await reach(h1, { options: [`ProxyCommand=ssh -F ${lab.sshConfigFile} -W %h:%p -q h2`] })).toBe('h1');
    await expect(reach(h1, { options: [`ProxyCommand=sh -c 'echo no way to %h >&2; exit 1'`] })).rejects.toThrow(
      `no way to ${h1.address}`,
    );
  });

  test('SetEnv reaches the host, and a misspelt option is named', async () => {
    expect(await output(openPool().get(targetOf(lab, h1, { options: ['SetEnv=COLOUR=a=b'] })), 'echo $COLOUR')).toBe(
      'a=b',
    );
    await expect(reach(h1, { options: ['ProxyJmup=h2'] })).rejects.toThrow(/proxyjmup/i);
  });

  test('ciphers that only OpenSSH has', async () => {
    expect(await reach(h2, { options: ['Ciphers=chacha20-poly1305@openssh.com'] })).toBe('h2');
  });
});
