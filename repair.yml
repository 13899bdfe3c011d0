# `deployctl repair` plays the last play of this, host by host, with the steps that were agreed to. See docs/repair.md.
- name: Find what is wrong
  ansible.builtin.import_playbook: doctor.yml

- name: Repair the hosts
  hosts: all
  serial: 1
  become: true
  gather_facts: false
  tags: [always]
  tasks:
    - name: Repair
      ansible.builtin.import_role:
        name: doctor
        tasks_from: repair
