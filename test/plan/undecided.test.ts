import { describe, expect, test } from 'vitest';
import { book, HOSTS, open } from './play.ts';

const reasons = ({ undecided }) => Object.fromEntries(undecided.map(({ task, reason }) => [task, reason]));

describe.concurrent('a plan', () => {
  test('follows an unknown result through facts, includes, other hosts, handlers and rescues', async () => {
    const { plan } = open(
      book(
        `
  - {name: ask, command: cat state, register: state, changed_when: false}
  - {name: condition, copy: dest=a content=a, when: state.stdout == 'go', notify: restart}
  - {name: loop, file: "path={{ item }} state=absent", loop: "{{ state.stdout_lines }}"}
  - set_fact: {word: "{{ state.stdout.split()[0] }}"}
  - {name: by fact, copy: {dest: kept, content: "{{ word | default('same') }}"}}
  - {name: by hostvars, copy: {dest: kept, content: "{{ hostvars.one.derived | default('same') }}"}}
  - {include_tasks: more.yml, when: state.stdout == 'go'}
  - {name: by include, copy: dest=c content=c, when: inner is defined}
  - {name: named, include_tasks: "{{ state.stdout }}.yml"}
  - {name: run only, copy: dest=d content=d, when: not ansible_check_mode}
  - block: [{command: "true", changed_when: false}]
    rescue: [{name: mend, file: path=e state=touch}]
  - {name: leave, meta: end_host, when: state.stdout == ''}
  - {assert: {that: state.stdout == 'go'}}
  - {name: retried, command: "true", register: tried, until: tried.stdout == 'x', retries: 50, delay: 50}
  - {name: ruled out, copy: dest=f content=f, when: [false, state.rc == 0]}
  - {set_fact: {state: known}}
  - {name: settled, copy: {dest: kept, content: same}, when: state == 'known'}`,
        '\n  - {name: restart, command: "true"}',
      ),
      {
        hosts: `${HOSTS}[all:vars]\nderived="{{ word }}"\n`,
        kept: 'same',
        'more.yml': `- {name: included, copy: dest=b content=b}
- {name: never, copy: dest=b content=b, when: false}
- set_fact: inner=1
- include_tasks: more.yml`,
      },
    );
    const found = await plan();
    expect(reasons(found)).toEqual({
      condition: 'depends',
      restart: 'conditional',
      loop: 'depends',
      'by fact': 'depends',
      'by hostvars': 'depends',
      included: 'depends',
      'by include': 'depends',
      named: 'depends',
      'run only': 'depends',
      mend: 'conditional',
      leave: 'depends',
      retried: 'command',
    });
    expect(found).toMatchObject({ verdict: 'undecided', drift: false, complete: true, exitCode: 0 });
  });

  test('does not decide what would see an earlier change', async () => {
    const { plan } = open(
      book(`
  - {name: first edit, lineinfile: path=list line=b}
  - {name: second edit, lineinfile: path=list line=a state=absent}
  - {name: folder, file: path=new state=directory}
  - {name: inside, copy: dest=new/file content=x}
  - {name: edit inside, lineinfile: path=new/file line=y}
  - {stat: path=new, register: seen}
  - {name: by stat, copy: dest=other content=x, when: seen.stat.exists}
  - {name: apart, copy: dest=apart content=x}
  - {name: temporary, tempfile: }`),
      { list: 'a\n' },
    );
    const found = await plan();
    expect(reasons(found)).toEqual({
      'second edit': 'earlier-change',
      'edit inside': 'earlier-change',
      'by stat': 'depends',
      temporary: 'no-dry-run',
    });
    expect(found).toMatchObject({ verdict: 'drift', exitCode: 10, failures: [] });
  });

  test('does not decide what comes from the clock or chance, which a saved plan then lets pass', async () => {
    const values = {
      password: 'drawn',
      random: '1000000 | random',
      now: 'now()',
      salt: "'a' | password_hash('sha512', rounds=1000)",
      fact: 'ansible_date_time.iso8601_micro',
      entry: "ansible_facts['date_time'].iso8601_micro",
    };
    const copies = Object.entries({ ...values, seeded: '9 | random(seed=1)' }).map(
      ([name, value]) => `\n  - {name: ${name}, copy: {dest: ${name}, content: "{{ ${value} }}"}}`,
    );
    const { plan, apply } = open(
      book(`
  - setup: {gather_subset: ['!all', '!min', date_time]}
  - set_fact: {drawn: "{{ lookup('password', '/dev/null') }}"}${copies.join('')}`),
    );
    expect(Object.keys(reasons(await plan('--save', 'saved')))).toEqual(Object.keys(values));
    expect(await apply()).toMatchObject({ exitCode: 0, recap: { one: { changed: 7 } } });
  });

  test('follows what hides in variable files, requests, hostvars and the hosts of a play', async () => {
    const { plan } = open(
      `${book(`
  - {name: by mode, copy: dest=a content=a, when: "not hostvars.one.ansible_check_mode"}
  - {name: post, uri: url=http://127.0.0.1:9 method=POST, changed_when: false}
  - {command: echo two, register: said, changed_when: false}
  - {include_vars: more.yml, when: said.stdout == 'two'}
  - {name: overridden, copy: {dest: kept, content: "{{ word }}"}, vars: {word: same}}`)}
- {name: chosen, hosts: "{{ hostvars.one.said.stdout or 'one' }}", gather_facts: false, tasks: [ping: ]}`,
      { kept: 'same', 'more.yml': 'word: other' },
    );
    expect(Object.keys(reasons(await plan()))).toEqual(['by mode', 'post', 'overridden', "the play 'chosen'"]);
  });

  test('follows a task that only reads into handlers, facts and the connection', async () => {
    const { plan } = open(
      book(
        `
  - {command: echo go, register: said, changed_when: false}
  - {debug: , changed_when: said.stdout == 'go', notify: restart}
  - {name: switch, set_fact: {ansible_become_user: "{{ said.stdout }}"}}
  - {setup: , when: said.stdout == 'go'}
  - {name: by fact, copy: dest=a content=a, when: ansible_os_family is defined}`,
        '\n  - {name: restart, copy: dest=b content=b}',
      ),
    );
    expect(Object.keys(reasons(await plan()))).toEqual(['restart', 'switch', 'by fact']);
  });

  test('does not let the clock excuse a failure', async () => {
    const { plan } = open(book('\n  - set_fact: {year: "{{ now().year }}"}\n  - assert: {that: year | int < 2000}'));
    expect(await plan()).toMatchObject({ verdict: 'incomplete', exitCode: 2 });
  });

  test('says "No drift" where what is unknown cannot change anything', async () => {
    const { command } = open(
      book(`
  - {command: echo same, register: read, changed_when: false, check_mode: false}
  - {copy: {dest: kept, content: "{{ read.stdout }}"}}
  - {command: "true", register: unread, changed_when: false}
  - {assert: {that: unread.stdout == 'x'}}
  - {wait_for: timeout=1, when: not ansible_check_mode}
  - {command: touch kept creates=kept}
  - {command: "true", vars: {deployctl_effect: none}}`),
      { kept: 'same' },
    );
    const { stdout, exitCode } = await command('plan', 'site.yml', '--strict');
    expect([exitCode, stdout]).toEqual([0, expect.stringContaining('No drift on 1 host.')]);
  });

  test('lists a change that its task hides, and what a role says of a command', async () => {
    const { command } = open(
      book(`
  - {name: quiet, copy: dest=a content=a, changed_when: false}
  - {command: "true", vars: {deployctl_effect: "drain {{ inventory_hostname }}"}}`),
    );
    const { stdout, exitCode } = await command('plan', 'site.yml', '--strict');
    expect(stdout).toMatch(/\? run true: drain one {2}\[one\].*Could not decide:\n {2}\? quiet.*Undecided: 2 tasks/s);
    expect([exitCode, stdout.includes('No drift')]).toEqual([11, false]);
  });

  test("still fails for the playbook's own fault, and shows the message before it", async () => {
    const { plan } = open(
      book(`
  - command: "true"
  - debug: {msg: [row 1, row 2]}
  - template: src=missing.j2 dest=a`),
    );
    expect(await plan()).toMatchObject({ verdict: 'incomplete', exitCode: 2, messages: ['row 1\nrow 2'] });
  });

  test.each([
    [['nodes'], [], 1],
    [['all', 'nodes'], [], 1],
    [['empty'], [], 1],
    [['all', 'empty', 'two', 'all:nodes'], ['-l', 'one'], 0],
  ])('of the hosts %j with %j exits with %i', async (patterns, flags, code) => {
    const site = patterns.map((hosts) => `- {hosts: "${hosts}", gather_facts: false, tasks: [ping: ]}`).join('\n');
    const { command } = open(site, { hosts: `${HOSTS}two\n[empty]\n` });
    const { stdout, exitCode } = await command('plan', 'site.yml', '-l', 'one', ...flags);
    expect([exitCode, stdout.includes('No drift')]).toEqual([code, code === 0]);
  });
});
