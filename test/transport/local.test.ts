import { createHash, randomBytes } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import fc from 'fast-check';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { UnreachableError } from '../../src/transport/contract.ts';
import { ConnectionPool } from '../../src/transport/pool.ts';
import { quote } from '../../src/transport/quote.ts';
import { code } from './connect.ts';

vi.setConfig({ testTimeout: 60_000 });

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'deployctl-transport-')));
const pool = new ConnectionPool({ warn() {} });
const connection = pool.get({ kind: 'local', folder });
const eventually = (check) => vi.waitFor(check, { timeout: 30_000 });

afterAll(async () => {
  await pool.closeAll();
  rmSync(folder, { recursive: true });
});

describe.each([true, false])('wellBehaved: %s', (wellBehaved) => {
  const run = async (script, more = {}) => {
    const { status, stdout, stderr } = await connection.request({ script: code(script), wellBehaved, ...more });
    return [status, stdout.toString(), stderr.toString()];
  };

  test('keeps status, stdout and stderr apart', async () => {
    expect(await run('printf out; printf err >&2; exit 7')).toEqual([7, 'out', 'err']);
  });

  test('a request leaves nothing in the shell', async () => {
    await run('cd /; x=1; umask 777; exec >/dev/null');
    expect(await run('echo "$x$#"; pwd')).toEqual([0, `0\n${folder}\n`, '']);
  });

  test('survives a syntax error and a command that reads stdin', async () => {
    expect((await run('if ( "'))[0]).not.toBe(0);
    expect(await run('cat; echo done')).toEqual([0, 'done\n', '']);
  });

  test('any bytes come back as they were sent', async () => {
    const echoes = async (bytes) => {
      const stdin = Buffer.from(bytes);
      expect((await connection.request({ script: code('cat'), stdin, wellBehaved })).stdout.equals(stdin)).toBe(true);
    };
    await fc.assert(fc.asyncProperty(fc.uint8Array({ maxLength: 300, size: 'max' }), echoes), { seed: 1, numRuns: 40 });
    for (const bytes of ['-n', '%s\\c', randomBytes(100_000), randomBytes(3_000_000)]) await echoes(bytes);
  });

  test('input that the script does not read is not run as code', async () => {
    const stdin = Buffer.from('touch injected\n'.repeat(50_000));
    expect(await run('exit 3', { stdin })).toEqual([3, '', '']);
    expect(await run('test -e injected')).toEqual([1, '', '']);
  });

  test.each([
    ['shorter', 1000],
    ['longer', 400_000],
  ])('input %s than announced never looks whole', async (_, length) => {
    const stdin = { size: 300_000, open: () => Readable.from([Buffer.alloc(length)]) };
    await expect(run('cat >/dev/null; touch whole', { stdin })).rejects.toThrow('changed while it was being read');
    expect(await run('test -e whole')).toEqual([1, '', '']);
  });
});

test('quoted words reach the program unchanged', async () => {
  const word = fc.string({
    unit: fc.oneof(fc.constantFrom(...'\'"\\$`!*~#= \n\t;&|(){}'), fc.string({ unit: 'binary' })),
  });
  const words = fc.array(
    word.filter((text) => !text.includes('\0')),
    { minLength: 1 },
  );
  const survives = async (sent) => {
    const { stdout } = await connection.request({ script: code(`printf '%s\\0' ${sent.map(quote).join(' ')}`) });
    expect(stdout.toString().split('\0').slice(0, -1)).toEqual(sent);
  };
  await fc.assert(fc.asyncProperty(words, survives), { seed: 2, numRuns: 100 });
});

test('a daemon that holds stdout lives on, and does not write into later replies', async () => {
  const daemon = `(trap '' PIPE; until [ -e go ]; do sleep 0.1; done; echo late; echo late >&2; touch spoke) &`;
  expect((await connection.request({ script: code(`${daemon} echo started`) })).stdout.toString()).toBe('started\n');
  const next = await connection.request({
    script: code('touch go; until [ -e spoke ]; do sleep 0.1; done; echo next'),
  });
  expect([next.stdout.toString(), next.stderr.toString()]).toEqual(['next\n', '']);
});

test('an abort ends the script and its children, and runs its traps', async () => {
  const controller = new AbortController();
  const script = `trap 'touch cleaned; exit' TERM; sh -c 'echo $$; exec sleep 100'; touch continued`;
  let pid = '';
  const onOutput = (chunk) => {
    pid += chunk;
    controller.abort(new Error('enough'));
  };
  await expect(connection.request({ script: code(script), signal: controller.signal, onOutput })).rejects.toThrow(
    'enough',
  );
  const state = await connection.request({ script: code(`cat /proc/${Number(pid)}/cmdline`) });
  expect(state.stdout.toString()).toBe('');
  await eventually(() => expect(existsSync(join(folder, 'cleaned'))).toBe(true));
  expect(existsSync(join(folder, 'continued'))).toBe(false);
});

test.each([
  ['the next request', () => connection.request({ script: code('true') })],
  ['closing', () => connection.close()],
])('%s waits until an aborted script is gone', async (_, next) => {
  const controller = new AbortController();
  let pid = 0;
  const onOutput = (chunk) => {
    pid = Number(chunk);
  };
  const script = `exec sh -c 'echo $$; exec sleep 100'`;
  connection.request({ script: code(script), signal: controller.signal, onOutput }).catch(() => {});
  await eventually(() => expect(pid).toBeGreaterThan(0));
  controller.abort();
  await next();
  expect((await connection.request({ script: code(`cat /proc/${pid}/cmdline`) })).stdout.toString()).toBe('');
});

test('endless output is stopped at the limit', async () => {
  await expect(connection.request({ script: code('cat /dev/zero') })).rejects.toThrow('more than 64 MiB');
});

test('streamed output has no limit and waits for a slow sink', async () => {
  const hash = createHash('sha1');
  const stdout = new Writable({ write: (chunk, _, done) => setImmediate(() => done(void hash.update(chunk))) });
  await connection.request({ script: code('head -c 70000000 /dev/zero'), stdout, wellBehaved: true });
  expect(hash.digest('hex')).toBe(createHash('sha1').update(Buffer.alloc(70_000_000)).digest('hex'));
});

test('a sink that fails fails the request', async () => {
  const stdout = new Writable({ write: (_chunk, _, done) => done(new Error('disk full')) });
  await expect(connection.request({ script: code('echo text'), stdout })).rejects.toThrow('disk full');
});

test('requests that wait for each other overlap', async () => {
  const meet = (n) => `touch met${n}; until [ -e met0 -a -e met1 -a -e met2 ]; do sleep 0.05; done; printf ${n}`;
  const replies = await Promise.all([0, 1, 2].map((n) => connection.request({ script: code(meet(n)) })));
  expect(replies.map((reply) => reply.stdout.toString())).toEqual(['0', '1', '2']);
});

test('a command whose shell dies is not run again, and the next one gets a new shell', async () => {
  await expect(connection.request({ script: code('echo ran >>runs; kill -9 $$') })).rejects.toThrow(UnreachableError);
  expect((await connection.request({ script: code('true') })).status).toBe(0);
  expect(readFileSync(join(folder, 'runs'), 'utf8')).toBe('ran\n');
});

test('closing the connection ends the wait for a running command', async () => {
  const script = 'echo started; while echo still; do sleep 0.1; done';
  await expect(connection.request({ script: code(script), onOutput: () => connection.close() })).rejects.toThrow(
    'closed the connection',
  );
});

test('equal targets share a connection', () => {
  expect(pool.get({ folder, kind: 'local' })).toBe(connection);
});
