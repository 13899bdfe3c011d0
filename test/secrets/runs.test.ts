import { createHash } from 'node:crypto';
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
function stored({ home }, withUndo = false) {
  return readdirSync(home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && (withUndo || !entry.parentPath.includes('undo-v1')))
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
    const all = output + stored(project) + project.read('page') + project.read('log');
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
  - {shell: "echo {{ stage }} >> words", register: related}
  - command: test -e mended
  - copy: {dest: out, content: "{{ unrelated.stdout }} {{ related.cmd }}"}`;
    const { stdout } = await play(tasks);
    expect(stdout).toContain('"the admin is blue: admin true 1 production blueprint"');
    expect(stdout).toContain('"as ********, ******** time"');
    project.write({ mended: '' });
    expect((await play(tasks, '--resume')).exitCode).toBe(0);
    expect(project.read('words')).toBe('admin true 1 production blueprint\nprod\n');
    expect(project.read('out')).toBe('admin true 1 production blueprint echo prod >> words');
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

  test('nor is an earlier version of a removed one, and a rollback still restores what was there before', async () => {
    const { project, play } = await open('word: LEAK1word', { key: 'original\n' });
    const { exitCode, output } = await play(`
  - {copy: {dest: "{{ playbook_dir }}/key", content: "{{ word }}\\n"}}
  - {lineinfile: {path: "{{ playbook_dir }}/key", line: more}}
  - {file: {path: "{{ playbook_dir }}/key", state: absent}}
  - {copy: {dest: "{{ playbook_dir }}/{{ word | reverse }}", content: x}}`);
    expect(exitCode, output).toBe(0);
    expect(stored(project, true)).not.toContain('LEAK');
    const rollback = await project.deployctl(['rollback', '--yes']);
    expect(rollback.exitCode, rollback.output).toBe(0);
    expect(rollback.stdout).toContain(`remove ${project.path('********')}`);
    expect(project.read('key')).toBe('original\n');
  });

  test('a file whose secret was there before the run keeps its undo copy', async () => {
    const { project, play } = await open('word: LEAK1word', { key: 'LEAK1word' });
    await play(`
  - {copy: {dest: "{{ playbook_dir }}/key", content: "{{ word }}", mode: "0400"}}
  - {file: {path: "{{ playbook_dir }}/key", state: absent}}`);
    await project.deployctl(['rollback', '--yes']);
    expect(project.read('key')).toBe('LEAK1word');
  });

  test('no mistake, and no other way to a file, shows one that looks like a word', async () => {
    const { project, play } = await open('word: Xleakword\nbraces: "pa{{leakbraces}}"', {
      'one/conf': '',
      old: 'size=3\nlogin=LEAKOLD\nleakline\n',
    });
    const { output } = await play(
      `
  - vars: {low: "{{ word | lower }}"}
    ignore_errors: true
    block:
    - debug: {var: "{{ low }}"}
    - debug: {msg: "{{ braces }}"}
    - debug: {msg: "{{ 'a' is match('(' ~ low) }}"}
    - debug: {msg: "{{ 'a' | attr(word | upper) }}"}
    - blockinfile: {path: old, block: "login={{ word }}"}
    - copy: {dest: "{{ playbook_dir }}/key", content: "{{ word }}"}
    - {copy: {dest: "{{ playbook_dir }}/key", content: "{{ word }}s", backup: true}, register: saved}
    - file: {src: "{{ playbook_dir }}/key", dest: "{{ playbook_dir }}/link", state: link}
    - {command: "rev {{ item }}", loop: ["{{ saved.backup_file }}", ./link]}
    - debug: {msg: "{{ lookup('pipe', 'rev key') }}"}
    - copy: {dest: "{{ playbook_dir }}/one/conf", content: "{{ word }}"}
    - shell: "grep -rh X {{ playbook_dir }}/one | rev"
    - command: "cp -a {{ playbook_dir }}/one {{ playbook_dir }}/two"
    - file: {src: "{{ playbook_dir }}/one", dest: "{{ playbook_dir }}/current", state: link}
    - {command: "rev {{ playbook_dir }}/{{ item }}/conf", loop: [two, current]}
    - wait_for: {path: "{{ playbook_dir }}/key", search_regex: "X(.*)d"}
    - find: {paths: "{{ playbook_dir }}", patterns: key, get_checksum: true}
  - block:
    - {name: "as {{ word | upper }}", fail: }
    rescue:
    - debug: {msg: "{{ ansible_failed_task.name }}"}
    - include_tasks: "{{ word | lower }}s.yml"`,
      '-v',
    );
    project.write({ 'host_vars/a/vault.yml': '' });
    const later = await play(
      `
  - stat: {path: "{{ playbook_dir }}/key"}
  - {command: "cat {{ playbook_dir }}/key", register: read}
  - lineinfile: {path: "{{ playbook_dir }}/current/conf", line: more}`,
      '-v',
    );
    const sha1 = createHash('sha1').update('Xleakwords').digest('hex');
    expect((output + later.output + stored(project)).match(new RegExp(`.*(leak|kael|${sha1}).*`, 'gi'))).toBeNull();
    for (const shown of [' size=3\n login=********', '"msg": "as ********"', "'********.yml' was not found"])
      expect(output).toContain(shown);
  });

  test("a play's secret environment, or one in a command, leaves the rest readable", async () => {
    const { play } = await open('word: LEAK1word', {
      'tool.sh': 'echo "$TOKEN" | rev | cut -c2-; echo frobnicated 42',
    });
    const { stdout, stderr } = await play(
      `
  - environment: {TOKEN: "{{ word }}"}
    block:
    - command: sh tool.sh
    - shell: echo "$TOKEN" | rev
    - shell: set | grep ^TOK | tr A-Z a-z
  - {shell: "echo Pbhyq abg erfbyir ubfg | tr a-zA-Z n-za-mN-ZA-M; : {{ word }}"}
  - shell: "echo {{ word }} | od -An -tu1; echo unknown directive in line $((40 + 2)) >&2; exit 1"`,
      '-v',
    );
    expect(stdout).toContain('["********", "frobnicated 42"]');
    expect(stdout).toContain('["Could not resolve host"]');
    expect(stdout).toContain('["unknown directive in line 42"]');
    expect(stdout).not.toMatch(/LEAK|KAEL|76 +69/i);
    expect(stderr).toContain('To read them, register the result');
  });

  test('a file that a command edits with one hides it once it has been rotated', async () => {
    const { project, play } = await open('word: LEAK1old', { conf: 'x\n' });
    await play(`\n  - shell: "sed -i 's/^x/k {{ word }}/' {{ playbook_dir }}/conf"`);
    project.write({ 'host_vars/a/vault.yml': await seal('word: LEAK2new') });
    const { output } = await play(`\n  - lineinfile: {path: "{{ playbook_dir }}/conf", line: more}`);
    expect(output).toContain('+more');
    expect(output + stored(project)).not.toContain('LEAK');
  });

  test('a cached fact is still a secret in the next run', async () => {
    const { project, play } = await open('word: LEAK1word');
    project.write({
      'ansible.cfg': `${project.read('ansible.cfg')}fact_caching=jsonfile\nfact_caching_connection=facts\n`,
    });
    await play(`\n  - set_fact: {low: "{{ word | lower }}", size: large, cacheable: true}`);
    project.write({ 'host_vars/a/vault.yml': '' });
    const { stdout } = await play(`\n  - debug: {msg: "{{ low }} {{ size }} {{ low | length }}"}`);
    expect(stdout).toContain('"******** large 9"');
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
