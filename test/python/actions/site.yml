# Passes under ansible-playbook too, with the hosts a and b.
- hosts: all
  gather_facts: false
  tasks:
    - file: {path: "{{ out }}", state: directory}
    - name: Hosts run side by side
      snippet:
        code: |
          import time
          open(task_vars['playbook_dir'] + '/here-' + task_vars['inventory_hostname'], 'w').close()
          for _ in range(1200):
              if all(os.path.exists(task_vars['playbook_dir'] + '/here-' + host) for host in 'ab'):
                  return {}
              time.sleep(0.05)
          return {'failed': True}

- hosts: a
  gather_facts: false
  roles: [web]
  tasks:
    - name: Variables and the templar
      snippet:
        code: |
          templar, everything = self._templar, dict(task_vars)
          seen = {
              'who': templar.template(task_vars['who']),
              'ports': templar.template(everything['ports']),
              'other': task_vars['hostvars']['b']['who'],
              'has': ['broken' in task_vars, 'absent' in task_vars, task_vars.get('absent', 1)],
              'kept': templar.template(trust('<< absent >>'), fail_on_undefined=False) == '<< absent >>',
              'delimited': templar.template(trust('[[ who ]]\n'), overrides={'variable_start_string': '[[', 'variable_end_string': ']]'}),
          }
          try:
              templar.template(task_vars['broken'])
          except AnsibleUndefinedVariable:
              seen['undefined'] = True
          alone = ansible.template.Templar(loader=self._loader, variables={'x': 'own'})
          seen['alone'] = alone.template(trust('<< x >> << who is defined >>'))
          templar.available_variables = {**everything, 'inventory_hostname': 'z'}
          seen['laid_over'] = templar.template(trust('<< who >>!'))
          return seen
      register: seen
    - assert:
        that:
          - seen.who == 'dear a' and seen.other == 'dear b' and seen.laid_over == 'dear z!'
          - seen.ports.web | int == 80 and seen.ports.plain == [1, 2]
          - seen.has == [true, false, 1] and seen.kept and seen.undefined
          - seen.delimited.splitlines(true) == ['dear a' ~ newline]
          - seen.alone == 'own False'
          - ('b' | peek('who') == 'dear b' and lookup('named', 'who') == 'dear a')
          - (playbook_dir ~ '/evaluated') is not exists
      vars: {newline: "\n"}

    - name: What a host returns is no template
      snippet:
        code: |
          said = self._execute_module('command', {'_raw_params': 'echo "<< 6 * 7 >> x"'}, task_vars=task_vars)['stdout']
          return {'length': len(self._templar.template(said)), 'cut': len(self._templar.template(said[:11]))}
      register: said
    - name: Commands and transfers
      snippet:
        out: "{{ out }}"
        code: |
          folder = self._make_tmp_path()
          script = self._transfer_data(folder + 'script', '#!/bin/sh\necho "$1 $(cat) $PWD"; exit 3\n')
          self._fixup_perms2([folder, script])
          ran = self._low_level_execute_command(script + ' one', in_data=b'two', chdir='/usr')
          self._transfer_file(task_vars['playbook_dir'] + '/site.yml', args['out'] + '/sent')
          with tempfile.NamedTemporaryFile() as back:
              self._connection.fetch_file(args['out'] + '/stamp', back.name)
              fetched = open(back.name).read()
          found = self._execute_remote_stat(args['out'] + '/sent', task_vars, follow=False)
          shell = self._execute_module('command', {'_raw_params': 'echo $FROM_TASK | rev', '_uses_shell': True}, task_vars=task_vars)
          return {'ran': ran, 'folder': folder, 'fetched': fetched, 'size': found['size'], 'shell': shell['stdout'],
                  'home': self._remote_expand_user('~/x')}
      environment: {FROM_TASK: abc}
      register: low
    - assert:
        that:
          - said.length == 13 and said.cut == 11
          - low.ran.rc == 3 and low.ran.stdout_lines == ['one two /usr'] and low.shell == 'cba'
          - low.folder is not exists and low.home.startswith('/') and low.home.endswith('/x')
          - low.fetched | trim == 'stamped for dear a' and low.size > 1000

    - {acme.tools.merge: {parts: [1, "{{ item }}"], dest: "{{ out }}/merged"}, loop: [x, x], register: merged}
    - {acme.tools.merge: {parts: [dry], dest: "{{ out }}/dry"}, check_mode: true, register: dry}
    - {ping: {}, register: own_ping}
    - {acme.tools.spied: {content: spied, dest: "{{ out }}/spied"}, register: spied}
    - snippet: {code: "return {'ansible_facts': {'learnt': 5}, 'add_host': {'host_name': 'c', 'groups': ['new'], 'host_vars': {}}}"}
    - {snippet: {code: "raise AnsibleActionFail('no', result={'why': 1})"}, register: failure, ignore_errors: true}
    - {snippet: {code: "return {}['key']"}, register: crash, ignore_errors: true}
    - {snippet: {code: "raise AnsibleActionSkip('not now')"}, register: skip}
    - {snippet: {code: "import time; time.sleep(600)"}, timeout: 1, register: slow, ignore_errors: true}
    - {snippet: {code: "return {'to': self._task.delegate_to}"}, delegate_to: b, register: delegated}
    - assert:
        that:
          - merged.results | map(attribute='changed') | list == [true, false]
          - lookup('file', out ~ '/merged').split() == ['1', 'x']
          - dry is changed and (out ~ '/dry') is not exists
          - spied.spied and lookup('file', out ~ '/spied') == 'spied'
          - own_ping.ping == 'from the action'
          - learnt == 5 and groups.new == ['c']
          - failure is failed and failure.why == 1 and crash is failed and 'key' in crash.msg
          - skip is skipped and slow is failed and delegated.to == 'b'

- hosts: a:b
  gather_facts: false
  tasks:
    - {acme.tools.echo: {text: "{{ inventory_hostname }}"}, register: echoed}
    - assert: {that: echoed.text == 'a by action'}
      when: inventory_hostname == 'a'
