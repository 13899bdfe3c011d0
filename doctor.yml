# What `deployctl doctor` plays. See docs/repair.md.
- name: Survey the cluster
  hosts: all
  strategy: linear
  become: true
  gather_facts: false
  tags: [always]
  tasks:
    - name: Survey
      ansible.builtin.import_role:
        name: doctor
        tasks_from: survey

- name: Check the hosts
  hosts: all
  become: true
  gather_facts: false
  tags: [always]
  check_mode: true
  diff: true
  tasks:
    - name: Check
      ansible.builtin.import_role:
        name: doctor
