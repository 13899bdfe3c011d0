// Kernel modules and reboots, against the programs of stand-ins.sh.
import { readFileSync } from 'node:fs';
import type { Host } from '../../lab/host.ts';
import type { Draft, Hints } from '../draft.ts';
import { textOf } from './scenery.ts';

async function prepare(host: Host): Promise<void> {
  await host.run(readFileSync(new URL('stand-ins.sh', import.meta.url), 'utf8'));
}

function startModule({ random, args, files, setup, probes }: Draft): void {
  const spelt = (): string => (random.chance(0.85) ? '@ID@_fs' : '@ID@-fs');
  args.name = spelt();
  const kind = random.pick(['plain', 'plain', 'plain', 'plain', 'busy', 'broken', 'builtin', 'alias @ID@_real', '']);
  if (kind) setup.push(`echo ${kind} >/run/modules/@ID@_fs`);
  if (kind === 'builtin') setup.push('echo kernel/fs/@ID@_fs.ko >>/lib/modules/$(uname -r)/modules.builtin');
  if (random.chance(0.4)) setup.push('modprobe @ID@_fs || :');
  const lines = {
    'modules-load.d': () => random.pick([spelt(), spelt(), `#${spelt()}`, ` ${spelt()} # ours`, 'loop', '# at boot']),
    'modprobe.d': () =>
      random.pick([`options ${spelt()} ${random.pick(['a=1', 'a=2', 'b=2', 'a=1 b=2'])}`, 'options loop a=1', '']),
  };
  for (const [folder, line] of Object.entries(lines)) {
    if (random.chance(0.5)) continue;
    files.push({ path: folder, kind: 'file', content: textOf(random, random.several(1, 3, line)) });
    setup.push(`mv ${folder} /etc/${folder}/${random.pick(['@ID@_fs', '@ID@-site'])}.conf`);
  }
  probes.loaded = 'grep ^@ID@ /proc/modules';
  probes.files = "cd /etc; stat -c '%n %a' mod*.d/@ID@*; tail -v -n +1 mod*.d/@ID@*";
  // All cases' files are read for each, and those of another are not this one's starting state.
  for (const file of files) file.content = file.content?.replace('latin \xe9\xff', '# latin');
}

function startReboot({ random, args, setup }: Draft): void {
  setup.push('mkdir bin; cp /sbin/shutdown /sbin/reboot bin');
  if (random.chance(0.1)) setup.push('touch bin/shutdown.refuses bin/reboot.refuses');
  if (random.chance(0.9))
    args.search_paths = random.pick([['@DIR@/bin'], ['/none', '@DIR@/bin'], '@DIR@/bin', '@DIR@/bin', ['/none']]);
}

export const kernelHints: Record<string, Hints> = {
  modprobe: {
    prepare,
    ordinaryUser: 0,
    start: startModule,
    values: { params: ['a=1', 'a=1', 'a=1 b=2', 'b=2 a=1', 'a="x y"', 'flag', ''] },
    chances: { persistent: 0.7, params: 0.5 },
  },
  reboot: {
    prepare,
    ordinaryUser: 0,
    start: startReboot,
    values: {
      reboot_timeout: [30],
      connect_timeout: [5],
      pre_reboot_delay: [0, 5, 60, 130, -1],
      post_reboot_delay: [0, -1],
      msg: ['Back soon', "It's time", ''],
      reboot_command: ['reboot', 'reboot -f', '@DIR@/bin/reboot', '@DIR@/bin/shutdown -r now "a b"', 'none'],
      search_paths: () => undefined,
      boot_time_command: ['cat /run/boot_id', 'cat /run/boot_id | head -1', 'false'],
      test_command: ['true', 'uname; true'],
    },
    volatileFields: /^result\.elapsed$/,
  },
};
