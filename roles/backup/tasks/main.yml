- name: Probe
  ansible.builtin.import_role:
    name: bootstrap
    tasks_from: probe
  ignore_unreachable: true

- name: Back up
  ansible.builtin.import_tasks: save.yml
