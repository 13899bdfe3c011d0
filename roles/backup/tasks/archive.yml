- name: "On the controller, {{ backup_action }}"
  ansible.builtin.script:
    cmd: archive.sh {{ backup_action }} {{ backup_paths | map('quote') | join(' ') }}
  environment: "{{ _backup_controller_environment }}"
  delegate_to: localhost
  run_once: true
  vars:
    ansible_become: false
  register: backup_archive
  changed_when: false
  check_mode: "{{ false if backup_action == 'describe' else omit }}"
