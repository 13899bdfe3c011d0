# kubectl fails to remove a taint that had not been set yet.
- name: Put the previous labels and taints back
  ansible.builtin.command: "{{ bootstrap_kubectl }} {{ item.verb }} node {{ inventory_hostname | quote }} --overwrite {{ item.undo | quote }}"
  loop: "{{ bootstrap_marks }}"
  loop_control:
    label: "{{ item.undo }}"
  delegate_to: "{{ bootstrap_leader }}"
  register: bootstrap_mark_undone
  changed_when: bootstrap_mark_undone.rc == 0
  failed_when: bootstrap_mark_undone.rc != 0 and not item.undo.endswith('-')
