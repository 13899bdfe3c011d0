import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { encryptVault } from '../../src/formats/vault.ts';
import { Project } from '../project.ts';

const seal = (text) => encryptVault(Buffer.from(text), { id: 'default', password: Buffer.from('word') });
const inline = async (text) => `!vault |\n${(await seal(text)).replace(/^(?=.)/gm, '  ')}`;

async function open(vaulted, files = {}) {
  const project = new Project({
    'ansible.cfg': '[defaults]\nvault_password_file=pw\ninventory=hosts\nlog_path=log\n',
    pw: 'word\n',
    hosts: 'a ansible_connection=local\n',
    'host_vars/a/vault.yml': await seal(vaulted),
    ...files,
  });
  const play = (tasks, ...flags) => {
    project.write({ 'site.yml': `- hosts: all\n  gather_facts: false\n  tasks:${tasks}` });
    return project.deployctl(['run', 'site.yml', '--diff', ...flags]);
  };
  return { project, play };
}

/** All that the controller keeps. The undo copies are the host's, which is this machine here. */
function stored({ home }) {
  return readdirSync(home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.parentPath.includes('undo-v1'))
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'))
    .join('\n');
}

const base64 = (text) => Buffer.from(text).toString('base64');

describe.concurrent('secrets', () => {
  test('nothing that is made from one is shown or kept, and the host gets it exactly', async () => {
    const { project, play } = await open(
      `pair: "user:LEAK1"\nodd: "pä'ss\\"LEAK2"\nshort: Zq\npin: 73519\nlong: "${'LEAK3 folded '.repeat(12)}end"\nmap: {LEAK4key: 1}`,
      {
        'host_vars/a/inline.yml': `inline: ${await inline('LEAK5inline')}`,
        'whole.j2': await seal('{{ inventory_hostname }} LEAK6\n'),
        'key.txt': await seal('first LEAK7\nZq\n'),
        'more.yml': 'plain: LEAK8hidden\n',
      },
    );
    const { output, exitCode } = await play(
      `
  - name: "Set {{ short | lower }}x up"
    set_fact: {half: "{{ pair.split(':')[1] }}", basic: "{{ ('app:' ~ inline) | b64encode }}", next: "{{ pin + 1 }}"}
  - debug: {msg: ["{{ half | lower }}", "{{ hostvars.a.basic }}", "{{ next }}", "{{ map }}", "visible {{ short }}"]}
  - debug: var=next
  - debug: {msg: "{{ ansible_loop.nextitem | default('') | lower }}"}
    loop: "{{ pair.split(':') + [{'password': odd}, short] }}"
    loop_control: {extended: true}
  - {ping: , loop: [1], loop_control: {label: "{{ short | upper }}x"}}
  - {shell: "echo {{ half }} | rev; echo {{ half }} | base64 >&2; echo {{ pin }} | rev > pin.txt", register: reversed}
  - {shell: 'echo "$WORD" | tr A-Z a-z; exit 1', environment: {WORD: "{{ half }}"}, ignore_errors: true}
  - {shell: "echo {{ item }} | rev", loop: ["{{ half }}"], register: looped}
  - debug: {msg: "{{ reversed.stdout | lower }} {{ looped | to_json | lower }}"}
  - {command: "printf %s%s LEA K9", no_log: true, register: hidden}
  - {set_fact: {quiet: "{{ 'LEA' ~ 'K0' }}", cacheable: true}, no_log: true}
  - {include_vars: more.yml, no_log: true}
  - debug: {msg: "{{ hidden.stdout | lower }} {{ quiet | lower }} {{ ansible_facts.quiet | lower }} {{ plain | lower }}"}
  - copy: {dest: out.json, content: "{{ {'db': odd, 'port': 5432} | to_json }}"}
  - copy: {dest: out.yml, content: "{{ {'note': long, 'size': 3} | to_nice_yaml }}"}
  - {template: {src: whole.j2, dest: whole}}
  - {copy: {src: key.txt, dest: key}, register: copied}
  - {slurp: {src: "{{ item }}"}, loop: [key, pin.txt], register: slurped}
  - debug: {msg: "{{ slurped.results | map(attribute='content') | map('b64decode') | map('lower') }}"}
  - {shell: rev whole}
  - debug: {msg: "{{ lookup('file', 'key.txt') | lower }} {{ lookup('password', '/dev/null chars=L,K length=30') | lower }}"}
  - {debug: {msg: "{{ {'a': 1}[half | lower] }}"}, ignore_errors: true}
  - {debug: {msg: "{{ (half | lower) | from_json }} "}, ignore_errors: true}
  - {file: {path: "{{ short }}x/{{ half | lower }}"}, ignore_errors: true}
  - copy: {dest: exact, content: "{{ half }} {{ next }} {{ reversed.stdout }} {{ hidden.stdout }} {{ copied.checksum }}"}`,
      '-vvv',
    );
    expect(exitCode, output).toBe(0);
    await project.deployctl(['report', '-o', 'page']);
    const checksum = project.read('exact').slice(-40);
    const encoded = ['app:LEAK5inline', 'LEAK1\n', 'first LEAK7\n', '91537\n'].map(base64);
    const all = output + stored(project) + project.read('page');
    const leaks = new RegExp(
      `.*(LEAK\\d|\\dKAEL|\\bzqx?\\b|7352\\d\\b|\\b91537\\b|[lk]{30}|${[checksum, ...encoded].join('|')}).*`,
      'gi',
    );
    expect(all.match(leaks)).toBeNull();
    expect(project.read('exact')).toBe(`LEAK1 73520 1KAEL LEAK9 ${checksum}`);
    for (const shown of ['TASK [Set ********x up]', 'visible ********', '"port": 5432', '+size: 3'])
      expect(output).toContain(shown);
  });

  test('a diff hides the old secret too, in later tasks and later runs, and shows the other lines', async () => {
    const { project, play } = await open('dsn: LEAK1new', {
      'app.j2': '[main]\nport=8080\ndsn={{ dsn | b64encode }}\nworkers=4\n',
      'app.conf': '[main]\nport=80\ndsn=LEAK2old\nworkers=4\nretired=LEAK3gone\n',
    });
    const first = await play(`
  - template: {src: app.j2, dest: app.conf}
  - lineinfile: {path: app.conf, line: colour=green}`);
    const lines = (text) => text.match(/^[ +-](?![+-]).*/gm);
    expect(lines(first.stdout)).toEqual([
      ...[' [main]', '-port=80', '-dsn=******** (before)', '+port=8080', '+dsn=********', ' workers=4', '-********'],
      ...[' port=8080', ' dsn=********', ' workers=4', '+colour=green'],
    ]);
    project.write({ 'host_vars/a/vault.yml': '' });
    const second = await play(
      `
  - lineinfile: {path: app.conf, line: size=2}
  - slurp: {src: app.conf}
  - copy: {dest: app.conf, content: "port=8081\\n"}`,
      '-v',
    );
    expect(lines(second.stdout)).toEqual(
      expect.arrayContaining([' dsn=********', ' workers=4', '+size=2', '-port=8080', '-dsn=********', '+port=8081']),
    );
    const all = first.output + second.output + stored(project);
    for (const secret of ['LEAK', base64('LEAK1new'), base64('[main]\npo')]) expect(all).not.toContain(secret);
  });

  test('a common word is masked only where it comes from the vault, and spoils no resume', async () => {
    const { project, play } = await open('login: admin\nflag: "true"\ncount: 1\nstage: prod\ncolour: blue');
    const tasks = `
  - {shell: "echo admin true 1 production blueprint | tee -a words", register: unrelated}
  - debug: {msg: "the admin is blue: {{ unrelated.stdout }}"}
  - debug: {msg: "as {{ login }}, {{ count }} time"}
  - {shell: "echo {{ stage }} >> words"}
  - command: test -e mended
  - copy: {dest: out, content: "{{ unrelated.stdout }}"}`;
    const { stdout } = await play(tasks);
    expect(stdout).toContain('"the admin is blue: admin true 1 production blueprint"');
    expect(stdout).toContain('"as ********, ******** time"');
    project.write({ mended: '' });
    expect((await play(tasks, '--resume')).exitCode).toBe(0);
    expect(project.read('words')).toBe('admin true 1 production blueprint\nprod\n');
    expect(project.read('out')).toBe('admin true 1 production blueprint');
  });

  test('shell code with one is on no command line, and a removed one is in no undo copy', async () => {
    const { project, play } = await open('word: LEAK1word');
    const { exitCode, output } = await play(`
  - shell: ": {{ word }}; cat /proc/$$/cmdline > seen"
  - {file: {path: "{{ playbook_dir }}/{{ item }}", state: directory}, loop: [one, two]}
  - {copy: {dest: "{{ playbook_dir }}/{{ item }}/key", content: "{{ word }}"}, loop: [one, two]}
  - {file: {path: "{{ playbook_dir }}/one", state: absent}}
  - {file: {path: "{{ playbook_dir }}/two", state: absent}, no_log: true}
  - {shell: 'grep -rl "LEAK[1]" ~', register: found, failed_when: found.rc != 1}`);
    expect(exitCode, output).toBe(0);
    expect(project.read('seen')).toMatch(/^(?!.*LEAK).*-c/);
  });

  test('explain and render mask what is computed, and show the rest', async () => {
    const { project } = await open('word: LEAK1word', {
      'host_vars/a/plain.yml': `url: "https://ops:{{ hostvars.a.word | b64encode }}@db"\nkey: "{{ lookup('file', 'key.txt') | lower }}"`,
      'key.txt': await seal('LEAK2'),
      'app.j2': 'port=80\nword={{ word | hash("md5") }}\n',
    });
    const [url, key, rendered] = await Promise.all(
      [
        ['explain', 'a', 'url'],
        ['explain', 'a', 'key'],
        ['render', 'app.j2', '--host', 'a'],
      ].map((args) => project.deployctl(args)),
    );
    expect(url.stdout).toContain('url = "https://ops:********@db"');
    expect(key.stdout).toContain('key = "********"');
    expect(rendered.stdout).toBe('port=80\nword=********\n');
  });
});
