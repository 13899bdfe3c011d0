# Passes under ansible-playbook too, with the host a.
- name: Sources
  hosts: all
  connection: local
  gather_facts: false
  vars: {ansible_python_interpreter: "{{ ansible_playbook_python }}"}
  handlers:
    - {name: Told, command: echo told}
  tasks:
    - name: Variables
      assert:
        that:
          - alias == 'a-alias' and awake is undefined and token is match('tang')
          - classic is undefined or unmarked == 'a'
          - rank == 'plugin for the host' and level == 'file for the host' and tie == 'file'
    - {name: Count, set_fact: {runs: "{{ ansible_facts.runs | default(0) | int + 1 }}", cacheable: true}}
    - {name: Secret, command: "echo {{ token }}", notify: Told}
    - {name: Hidden, command: echo unspeakable, no_log: true}
    - {name: Figures, set_stats: {data: {sum: "{{ item }}", runs: "{{ runs | int }}"}}, loop: [1, 2]}
    - {name: Skipped, debug: {}, when: false}
    - {name: Forgiven, fail: {msg: oops}, ignore_errors: true}
