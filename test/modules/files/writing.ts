import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { checksum } from '../../../src/checksum.ts';
import { applyFileChange } from '../../../src/host/files/changes.ts';
import { planWrite } from '../../../src/host/files/write.ts';

const POD = 'apiVersion: v1\nkind: Pod\nmetadata:\n  name: vip\n';
const MANIFESTS = 'kubernetes/manifests';
const WITH_MANIFEST = `mkdir -p ${MANIFESTS}; printf '${POD}' > ${MANIFESTS}/vip.yaml`;

export function describeWriting(open) {
  describe('writing', () => {
    test('the validator sees a dot-named file that has its final mode, and a refusal leaves nothing', async () => {
      const site = await open('echo old > f.conf');
      const validate = `sh -c 'stat -c "%%a %%n" "$0"; cat "$0"; echo bad >&2; exit 3' %s`;
      const result = await site.attempt('copy', { content: 'new', dest: 'f.conf', mode: '0640', validate });
      expect(result).toMatchObject({ failed: true, msg: 'failed to validate', exit_status: 3, stderr: 'bad\n' });
      expect(result.stdout).toMatch(/^640 .*\/work\/\.deployctl\.\w+\.conf\nnew$/);
      expect(await site.sh('ls -A; cat f.conf')).toBe('f.conf\nold\n');
    });

    test('content that arrives in part leaves the old file', async () => {
      const site = await open('echo old > f; echo short > source');
      const host = site.host();
      const state = await host.observe('f', { sha1: true });
      const shrunk = await planWrite(host, state, { hostPath: `${site.folder}/source`, size: 100, sha1: '0' });
      await expect(applyFileChange(shrunk, host)).rejects.toThrow('did not arrive whole');
      const cut = await planWrite(host, state, {
        size: 500_000,
        sha1: '0',
        controllerPath: import.meta.filename,
      });
      await expect(applyFileChange(cut, host)).rejects.toThrow();
      await expect.poll(() => site.sh('ls -A; cat f'), { timeout: 60_000 }).toBe('f\nsource\nold\n');
    });

    test('a large binary file streams there and back', async () => {
      const site = await open();
      const bytes = randomBytes(3_000_000);
      writeFileSync(`${site.controllerFolder}/large`, bytes);
      expect(await site.run('copy', { src: 'large', dest: './' })).toMatchObject({
        changed: true,
        checksum: checksum(bytes),
      });
      expect((await site.run('copy', { src: 'large', dest: './' })).changed).toBe(false);
      await site.run('fetch', { src: 'large', dest: 'back', flat: true });
      expect(readFileSync(`${site.controllerFolder}/back`).equals(bytes)).toBe(true);
    });

    test('a vault file is sent decrypted, unless told not to', async () => {
      const site = await open();
      writeFileSync(`${site.controllerFolder}/key`, '$ANSIBLE_VAULT;1.1;AES256\n00\n');
      const templates = { readFile: () => Buffer.from('plain\n') };
      await site.run('copy', { src: 'key', dest: 'open' }, { templates });
      await site.run('copy', { src: 'key', dest: 'closed', decrypt: false }, { templates });
      expect(await site.sh('cat open; head -n 1 closed')).toBe('plain\n$ANSIBLE_VAULT;1.1;AES256\n');
    });

    test('check mode shows the diff and changes nothing', async () => {
      const site = await open("echo old > f; printf 'a\\000' > binary");
      const before = await site.snapshot();
      const diffOf = async (name, args) =>
        (await site.run(name, args, { checkMode: true, diffMode: true })).changes[0].diff;
      expect(await diffOf('copy', { content: 'new\n', dest: 'f' })).toEqual({
        subject: 'f',
        before: 'old\n',
        after: 'new\n',
      });
      expect((await diffOf('lineinfile', { path: 'f', line: 'x' })).after).toBe('old\nx\n');
      expect((await diffOf('copy', { content: 'x', dest: 'binary' })).note).toContain('binary');
      expect(JSON.parse((await diffOf('file', { path: 'f', mode: '0600' })).after)).toEqual({
        mode: '0600',
        path: 'f',
      });
      expect(await site.snapshot()).toBe(before);
    });

    test('the root directory, and the target of a link named with a slash, are never removed', async () => {
      const site = await open('mkdir d; touch d/data; ln -s d link');
      expect((await site.attempt('file', { path: '//', state: 'absent' }, { checkMode: true })).msg).toContain(
        'Refusing',
      );
      expect((await site.attempt('file', { path: 'link/', state: 'absent' })).failed).toBe(true);
      expect(await site.sh('ls d')).toBe('data\n');
    });
  });

  describe("kubelet's manifest folder", () => {
    test('invalid YAML is refused, in check mode too, and the old file stays', async () => {
      const site = await open(WITH_MANIFEST);
      const content = POD.replace('Pod\n', 'Pod  ');
      for (const checkMode of [true, false]) {
        const result = await site.attempt('copy', { content, dest: `${MANIFESTS}/vip.yaml` }, { checkMode });
        expect(result.msg).toMatch(/manifest folder .* not valid YAML/);
      }
      expect((await site.attempt('lineinfile', { path: `${MANIFESTS}/vip.yaml`, line: '  - [' })).failed).toBe(true);
      expect(await site.sh(`cat ${MANIFESTS}/vip.yaml`)).toBe(POD);
      expect((await site.run('copy', { content, dest: 'elsewhere.yaml' })).changed).toBe(true);
    });

    test('a backup never puts another visible file there', async () => {
      const site = await open(WITH_MANIFEST);
      const validate = `sh -c 'ls ${MANIFESTS} > during' %s`;
      const { backup_file } = await site.run('copy', {
        content: `${POD}spec: {}\n`,
        dest: `${MANIFESTS}/vip.yaml`,
        backup: true,
        validate,
      });
      expect(await site.sh(`cat during; ls ${MANIFESTS}; cat '${backup_file}'`)).toBe(`vip.yaml\nvip.yaml\n${POD}`);
      const elsewhere = await site.run('copy', { content: 'x', dest: 'during', backup: true });
      expect(elsewhere.backup_file).toMatch(/^during\.\d+\.\d{4}-\d\d-\d\d@\d\d:\d\d:\d\d~$/);
    });
  });
}
