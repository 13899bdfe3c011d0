- name: Uncordon
  ansible.builtin.import_tasks: undo.yml

- name: Note that the node is done
  ansible.builtin.script:
    cmd: record.sh finish
  changed_when: false
