import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { encryptVault } from '../../src/formats/vault.ts';
import { useLab } from '../lab/use-lab.ts';
import { Project } from '../project.ts';

const lab = await useLab({ hosts: [{ python: true }], api: true });
const [host] = lab.hosts;

const seal = (text: string) => encryptVault(Buffer.from(text), { id: 'default', password: Buffer.from('word') });
const base64 = (text: string) => Buffer.from(text).toString('base64').replace(/=+$/, '');

/** Plans and plays the tasks, and gives all that was printed or kept on the controller. */
async function played(vaulted: string, tasks: string, files = {}) {
  const project = new Project({
    'ansible.cfg': `[defaults]\nvault_password_file=pw\ninventory=${lab.inventoryFile}\nlog_path=log\n`,
    pw: 'word\n',
    'vault.yml': await seal(vaulted),
    'site.yml': `- hosts: all\n  become: true\n  gather_facts: false\n  vars_files: [vault.yml]\n  tasks:${tasks}`,
    ...files,
  });
  const plan = await project.deployctl(['plan', 'site.yml', '--save', 'plan.json']);
  const { exitCode, output } = await project.deployctl(['run', 'site.yml', '--diff', '-v']);
  expect(exitCode, output).toBe(0);
  await project.deployctl(['report', '-o', 'page']);
  const state = readdirSync(project.home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'));
  const saved = plan.exitCode === 10 ? ['plan.json'] : [];
  const kept = ['page', 'log', ...saved].map((name) => project.read(name));
  return { project, output, all: [plan.output, output, ...kept, ...state].join('\n'), isSaved: saved.length > 0 };
}

const leaksIn = (text: string, ...encoded: string[]) =>
  text.match(new RegExp(`.*(${['leak\\d', '\\dkael', ...encoded].join('|')}).*`, 'gi'));

describe.concurrent('on a host', () => {
  test('what is derived from a vault arrives exactly, and is neither shown nor kept', async () => {
    const { all, isSaved } = await played(
      `accented: "gräfLEAK1"\nspaced: "a@b LEAK2"\nquoted: "o'c\\"LEAK3"\nlogin: "ops:LEAK4"\nlong: ${'LEAK5 and '.repeat(20)}end`,
      `
  - copy: {dest: /srv/db.json, content: "{{ {'db': accented} | to_json }}"}
  - copy: {dest: /srv/long.yml, content: "{{ {'note': long} | to_nice_yaml }}"}
  - set_fact: {url: "https://{{ spaced | urlencode }}@db", basic: "{{ login | b64encode }}", half: "{{ login.split(':')[1] }}"}
  - {ping: , loop: [{password: "{{ quoted }}"}]}
  - template: {src: whole.j2, dest: /srv/whole}
  - copy: {dest: /srv/derived, content: "{{ url }} {{ basic }} {{ half }}"}
  - user: {name: guest, password: "{{ half | password_hash('sha512', 'salty') }}"}
  - command: cat /srv/db.json /srv/long.yml /srv/whole /srv/derived
  - command: getent shadow guest`,
      { 'whole.j2': await seal('{{ inventory_hostname }} LEAK6\n') },
    );
    expect(isSaved).toBe(true);
    expect(leaksIn(all, base64('ops:LEAK4'), 'salty\\$')).toBeNull();
    expect(await host.read('/srv/derived')).toBe(`https://a%40b%20LEAK2@db ${base64('ops:LEAK4')} LEAK4`);
  });

  test('a secret that was written and removed under no_log is in no undo copy', async () => {
    await played(
      '',
      `
  - file: {path: /srv/scratch, state: directory}
  - {copy: {dest: /srv/scratch/key, content: "HUSHED\\n", mode: "0600"}, no_log: true}
  - {lineinfile: {path: /srv/scratch/key, line: more}, no_log: true}
  - {file: {path: /srv/scratch, state: absent}, no_log: true}`,
    );
    expect(await host.run('ls /root/.local/state/deployctl && grep -rl HUSHED /root /home || :')).toBe('undo-v1');
  });

  test('modules and plugins in Python, and the cluster, give none away', async () => {
    const { all, output, project } = await played(
      'word: LEAK1word',
      `
  - {mirror: {text: "{{ word }}"}, register: mirrored}
  - debug: {msg: "{{ mirrored.text | lower }} {{ word | mirror }} {{ lookup('mirror', 'word') }} and {{ 'nialp' | mirror }}"}
  - k8s:
      kubeconfig: /etc/kubeconfig
      definition:
      - {apiVersion: v1, kind: Secret, metadata: {name: login, namespace: default}, stringData: {word: "{{ 'LEA' ~ 'K2' }}"}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: default}, data: {size: large, word: "{{ word | reverse }}"}}
  - {k8s_info: {kubeconfig: /etc/kubeconfig, kind: Secret, namespace: default, name: login}, register: found}
  - debug: {msg: "{{ found.resources | map(attribute='data.word') | map('b64decode') | map('lower') }}"}
  - k8s_info: {kubeconfig: /etc/kubeconfig, kind: ConfigMap, namespace: default, name: app}`,
      await pythonContent(),
    );
    expect(leaksIn(all, base64('LEAK2'))).toBeNull();
    for (const shown of ['and plain', '+  size: large']) expect(output).toContain(shown);
    const removal =
      '{k8s: {kubeconfig: /etc/kubeconfig, kind: ConfigMap, namespace: default, name: app, state: absent}}';
    project.write({ 'later.yml': `- {hosts: all, become: true, gather_facts: false, tasks: [${removal}]}` });
    const later = await project.deployctl(['run', 'later.yml', '--diff']);
    expect(later.stdout).toContain('-  size: large');
    expect(leaksIn(later.output)).toBeNull();
  });
});

async function pythonContent() {
  await lab.api.installKubeconfig(host, '/etc/kubeconfig');
  return {
    'library/mirror.py': `from ansible.module_utils.basic import AnsibleModule
module = AnsibleModule({'text': {}}, supports_check_mode=True)
text = module.params['text'][::-1]
module.warn('saw ' + text)
module.exit_json(changed=True, text=text, msg='made ' + text, keyed={text: 1}, diff={'before': 'LEAK3old\\n', 'after': text + '\\n'})
`,
    'filter_plugins/mirror.py': `class FilterModule:
    def filters(self):
        return {'mirror': lambda text: text[::-1]}
`,
    'lookup_plugins/mirror.py': `from ansible.plugins.lookup import LookupBase
class LookupModule(LookupBase):
    def run(self, terms, variables=None, **options):
        return [str(variables[terms[0]])[::-1]]
`,
  };
}
