// The expected values are what ansible-core 2.20 left.
import { expect, test } from 'vitest';
import { useLab } from '../lab/use-lab.ts';
import { runCli } from '../project.ts';

const lab = await useLab({ hosts: [{ python: true }] });
const [host] = lab.hosts;

const WRITERS = {
  copy: 'copy: {content: new, dest: PATH, backup: true, MORE}',
  template: 'template: {src: new.j2, dest: PATH, MORE}',
  line: 'lineinfile: {line: new, path: PATH, MORE}',
  block: 'blockinfile: {block: new, path: PATH, MORE}',
  replace: 'replace: {regexp: old, replace: new, path: PATH, MORE}',
  ini: 'community.general.ini_file: {option: new, value: "1", path: PATH, MORE}',
  assemble: 'assemble: {src: /srv/source, dest: PATH, MORE}',
  url: 'get_url: {url: "file:///srv/source/f", force: true, dest: PATH, MORE}',
  remote: 'copy: {src: /srv/source/f, remote_src: true, dest: PATH, MORE}',
};
const MORE = 'owner: "{{ item.owner | d(omit) }}", mode: "{{ item.mode | d(omit) }}"';
const FILES = `[{name: setuid}, {name: setuid-given, owner: root}, {name: acl}, {name: acl-closed, mode: "0600"},
  {name: cap}, {name: cap-given, owner: ops}, {name: hard}, {name: link}]`;
const tasks = Object.entries(WRITERS).map(([folder, task]) => {
  return `{${task.replace('PATH', `"/srv/${folder}/{{ item.name }}"`).replace('MORE', MORE)}, loop: "{{ files }}"}`;
});
const SITE = `
- hosts: all
  gather_facts: false
  vars: {ansible_user: root, files: ${FILES.replace('\n', '')}}
  tasks:
    - ${tasks.join('\n    - ')}
    - copy: {src: /srv/source/f, dest: /srv/remote/fresh, remote_src: true, mode: preserve}
    - copy: {src: /srv/source, dest: /srv/remote, remote_src: true}
`;

await host.run(`set -e; cd /srv
  note() { python3 -c "import os; os.setxattr('$1', 'user.$2', b'')"; }
  mkdir source; echo new > source/f; chmod 600 source/f; setfacl -m u:bin:r source/f; note source/f source
  for folder in ${Object.keys(WRITERS).join(' ')}; do
    mkdir /srv/$folder; cd /srv/$folder
    for name in setuid setuid-given acl acl-closed cap cap-given hard target; do echo old=1 > $name; done
    chown ops:ops setuid* target; chmod 6755 setuid*; chmod 755 cap*; chmod 600 acl*; chmod 640 target
    setfacl -m u:daemon:rw acl*; note acl own; ln hard other; ln -s target link
    setcap cap_net_raw+ep cap cap_net_raw+ep cap-given
  done`);
const { exitCode, output } = await runCli({ 'site.yml': SITE, 'new.j2': 'new' }, [
  'run',
  'site.yml',
  '-i',
  lab.inventoryFile,
]);

/** Each file's mode and owners, the users of its ACL, its other extended attributes, and whether it is new. */
async function describe(folder: string, names: string): Promise<string[]> {
  expect(exitCode, output).toBe(0);
  const script = `cd /srv/${folder}; for name in ${names}; do
    [ -L $name ] && echo link && continue
    echo $(stat -c '%a %U:%G' $name) $(getfacl -cE $name | grep '^user:[a-z]') $(getcap $name | cut -d ' ' -f 2) \\
      $(python3 -c "import os; print(*[key for key in os.listxattr('$name') if key.startswith('user.')])") $(grep -om1 new $name)
  done`;
  return (await host.run(script)).split('\n');
}

test.each(Object.keys(WRITERS).filter((folder) => folder !== 'remote'))(
  '%s keeps setuid, ACLs, attributes and capabilities, unless the task takes them away',
  async (folder) => {
    expect(await describe(folder, 'setuid setuid-given acl acl-closed cap cap-given hard other')).toEqual([
      '6755 ops:ops new',
      '755 root:ops new',
      '660 root:root user:daemon:rw- user.own new',
      '600 root:root user:daemon:rw- new',
      '755 root:root cap_net_raw=ep new',
      '755 ops:root new',
      '644 root:root new',
      '644 root:root',
    ]);
  },
);

test.each([
  ...['line', 'block', 'replace'].map((folder) => [folder, ['link', '640 ops:ops new']] as const),
  ...['ini', 'assemble', 'url'].map((folder) => [folder, ['640 ops:ops new', '640 ops:ops']] as const),
  ...['copy', 'template'].map((folder) => [folder, ['644 root:root new', '640 ops:ops']] as const),
])('%s treats a link as Ansible does', async (folder, expected) => {
  expect(await describe(folder, 'link target')).toEqual(expected);
});

test("a copy within the host has its source's permissions, and none of the file that it replaces", async () => {
  const described = await describe('remote', 'setuid acl cap link fresh source/f');
  expect(new Set(described)).toEqual(new Set(['640 root:root user:bin:r-- user.source new']));
});

test("a backup has the old file's attributes, but not another user's setuid", async () => {
  expect(await describe('copy', 'acl.*~ cap.*~ setuid.*~')).toEqual([
    '660 root:root user:daemon:rw- user.own',
    '755 root:root cap_net_raw=ep',
    '755 ops:ops',
  ]);
});
