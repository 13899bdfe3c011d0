- name: Have the API validate the labels and taints
  ansible.builtin.command: >-
    {{ bootstrap_kubectl }} {{ item.verb }} node {{ inventory_hostname | quote }} --overwrite --dry-run=server {{ item.change | quote }}
  loop: "{{ bootstrap_marks }}"
  loop_control:
    label: "{{ item.change }}"
  delegate_to: "{{ bootstrap_leader }}"
  changed_when: false
  check_mode: false
