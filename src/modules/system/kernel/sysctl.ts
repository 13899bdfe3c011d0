import { posix } from 'node:path';
import { linesOf } from '../../../host/text.ts';
import { sh } from '../../../transport/script.ts';
import type { Change } from '../../changes/executors.ts';
import { defineProcedure } from '../../changes/opaque.ts';
import { defineModule, ModuleFailure } from '../../contract.ts';
import { planTextEdit } from '../../files/edit-text.ts';
import { UNTRANSLATED } from '../programs.ts';
import { warnOfByteOrderMark } from '../unusual-files.ts';

/** Some versions of sysctl print this and still exit with 0. */
const REFUSAL = /^sysctl: setting key "[^"]+": (Invalid argument|Read-only file system)$/m;

function kernelValue(value: string): string {
  if (/^(y|yes|on|true|t)$/i.test(value)) return '1';
  return /^(n|no|off|false|f)$/i.test(value) ? '0' : value.trim();
}

/** The kernel separates the numbers of one value with tabs. */
const sameValue = (one: string, other: string): boolean =>
  one.trim().split(/\s+/).join() === other.trim().split(/\s+/).join();

/** In a dotted name, a slash stands for a dot, as in `net.ipv4.conf.eth0/100.rp_filter`. */
function procPath(name: string): string {
  return `/proc/sys/${/^[^.]*\//.test(name) ? name : name.replace(/[./]/g, (mark) => (mark === '.' ? '/' : '.'))}`;
}

function settingOn(line: string): { name: string; value: string } | undefined {
  const [, name, value = ''] = /^(?![#;])([^=]*?)\s*=\s*(.*)$/s.exec(line) ?? [];
  return name === undefined ? undefined : { name, value };
}

/**
 * The text with the setting on its first line and no other, or without it, and with every line tidied as Ansible does.
 * `contested` are other settings that it gives several values, of which Ansible would drop the one that counts.
 */
function withSetting(text: string, name: string, value: string | undefined): { text?: string; contested: string[] } {
  const lines = linesOf(text.replace(/^\uFEFF/, '')).map((line) => line.trim());
  const own = lines.map(settingOn).findLast((setting) => setting?.name === name);
  if (own?.value === value) return { contested: [] };
  const latest = new Map<string, string>();
  const contested = new Set<string>();
  const kept = (own || value === undefined ? lines : [...lines, `${name}=`]).flatMap((line) => {
    const setting = settingOn(line);
    if (!setting) return [line];
    const wanted = setting.name === name ? value : setting.value;
    if (wanted === undefined || latest.get(setting.name) === wanted) return [];
    if (latest.has(setting.name)) contested.add(setting.name);
    latest.set(setting.name, wanted);
    return [`${setting.name}=${wanted}`];
  });
  return { text: kept.map((line) => `${line}\n`).join(''), contested: [...contested] };
}

/** Runs sysctl, whose exit status does not always tell that the kernel refused a value. */
const runningSysctl = defineProcedure(
  'sysctl',
  async ({ summary, argv }: { summary: string; argv: string[] }, host) => {
    const { status, stdout, stderr } = await host.run(argv, { environment: UNTRANSLATED });
    if (status !== 0 || REFUSAL.test(stderr))
      throw new ModuleFailure(`Failed to ${summary}: ${(stderr || stdout).trim()}`);
  },
);

function sysctl(summary: string, words: readonly string[], ignoreUnknown: boolean): Change {
  return runningSysctl(
    { kind: 'system', summary },
    { summary, argv: ['sysctl', ...(ignoreUnknown ? ['-e'] : []), ...words] },
  );
}

export default defineModule({
  name: 'ansible.posix.sysctl',
  summary: 'Keeps a kernel setting in a sysctl file, and in the running kernel.',
  parameters: {
    name: { type: 'str', required: true, aliases: ['key'], description: 'The setting, such as `net.ipv4.ip_forward`.' },
    value: { type: 'str', aliases: ['val'], description: 'Its value. Booleans become 1 and 0.' },
    state: { type: 'str', default: 'present', choices: ['present', 'absent'], description: 'Whether the file has it.' },
    sysctl_file: { type: 'path', default: '/etc/sysctl.conf', description: 'The file.' },
    reload: {
      type: 'bool',
      default: true,
      description: 'Load the file when it changes or the kernel’s value differs.',
    },
    sysctl_set: { type: 'bool', default: false, description: 'Set the kernel’s value directly when it differs.' },
    ignoreerrors: { type: 'bool', default: false, description: 'Accept settings that the kernel does not know.' },
  },
  requiredIf: [['state', 'present', ['value']]],
  plansTogether: true,
  returnsNoDiff: true,
  async plan(args, { host, checkMode, warn }) {
    const name = args.name.trim();
    const value = args.state === 'present' ? kernelValue(args.value ?? '') : undefined;
    if (name === '' || value === '') throw new ModuleFailure(`${name ? 'value' : 'name'} cannot be blank`);
    if (/[=\n]/.test(name) || value?.includes('\n'))
      throw new ModuleFailure('A sysctl setting must fit on one `name=value` line.');
    const [live, edit, folder] = await Promise.all([
      host.query(sh`exec cat ${procPath(name)}`),
      planTextEdit(host, args.sysctl_file, (text = '') => ({ text: undefined, ...withSetting(text, name, value) })),
      host.observe(posix.dirname(args.sysctl_file), { follow: true }),
    ]);
    if (edit.textChanged && !folder.facts && !checkMode)
      throw new ModuleFailure(`The folder ${folder.path} does not exist.`);
    warnOfByteOrderMark(warn, edit.named.path, edit.before);
    for (const other of edit.edited.contested) warn(`${edit.state.path} gives ${other} several values. All are kept.`);
    const drifted = value !== undefined && (live.status !== 0 || !sameValue(live.stdout.toString(), value));
    const changes: Change[] = [...edit.changes];
    if (args.sysctl_set && drifted)
      changes.unshift(sysctl(`set ${name}`, ['-w', `${name}=${value}`], args.ignoreerrors));
    if (args.reload && (drifted || edit.textChanged)) {
      changes.push(sysctl('reload sysctl', ['-p', edit.state.absolutePath], args.ignoreerrors));
    }
    return { changes };
  },
});
