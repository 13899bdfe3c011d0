# Not the script module, which needs room on the host's disk.
- name: Look at the host
  ansible.builtin.command:
    argv: "{{ ['sh', '-c', code, 'sh'] + doctor_arguments | default([]) | map('string') | list }}"
    expand_argument_vars: false
  vars:
    code: |
      {{ lookup('ansible.builtin.file', role_path ~ '/files/prelude.sh') }}
      {{ doctor_code }}
  environment: "{{ _doctor_environment }}"
  timeout: "{{ doctor_timeout }}"
  register: doctor_output
  changed_when: false
  check_mode: false
