import { expect, test } from 'vitest';
import { useLab } from '../lab/use-lab.ts';
import { runCli } from '../project.ts';

const lab = await useLab({ hosts: 1 });

test('exec frees space on a host whose Python is broken and whose disk is full', async () => {
  await lab.host('h1').run(`
    printf '#!/bin/sh\\nexit 1\\n' > /usr/local/bin/python3; chmod +x /usr/local/bin/python3
    mkdir /full; mount -t tmpfs -o size=256k,mode=1777 tmpfs /full
    cp -a /home/ops /full/ops; mkdir /full/root; mkdir -m 1777 /full/tmp
    mount --bind /full/ops /home/ops; mount --bind /full/root /root
    mount --bind /full/tmp /tmp; mount --bind /full/tmp /var/tmp
    cat /dev/zero > /tmp/log || :`);
  const exec = (...args) => runCli({}, ['exec', 'all', '-i', lab.inventoryFile, '-b', ...args]);
  const write = ['-m', 'copy', '-a', 'content=text dest=/tmp/new'];
  expect(await exec('-m', 'shell', '-a', 'python3 || echo broken')).toMatchObject({
    stdout: 'h1 | CHANGED | rc=0 >>\nbroken\n',
  });
  expect(await exec(...write)).toMatchObject({ exitCode: 2, stdout: expect.stringContaining('No space left') });
  expect(await exec('-m', 'file', '-a', 'path=/tmp/log state=absent', '--no-undo')).toMatchObject({ exitCode: 0 });
  expect(await exec(...write)).toMatchObject({ exitCode: 0 });
});
