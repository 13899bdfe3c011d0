- name: Stop before a taint that evicts pods
  ansible.builtin.fail:
    msg: >-
      No label or taint was changed, because {{ evicting | join(', ') }} in node_taints would evict the pods of {{ inventory_hostname }}.
      If that is meant, pass -e cluster_confirm=true.
  vars:
    evicting: "{{ bootstrap_marks | map(attribute='change') | select('search', ':NoExecute$') | list }}"
  when: evicting | length > 0 and bootstrap_is_member and not cluster_confirm | bool

- name: Have the API validate the labels and taints
  ansible.builtin.command: >-
    {{ bootstrap_kubectl }} {{ item.verb }} node {{ inventory_hostname | quote }} --overwrite --dry-run=server {{ item.change | quote }}
  loop: "{{ bootstrap_marks }}"
  loop_control:
    label: "{{ item.change }}"
  delegate_to: "{{ bootstrap_leader }}"
  changed_when: false
  check_mode: false
