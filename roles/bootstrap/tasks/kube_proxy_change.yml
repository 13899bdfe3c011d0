- name: Replace the node's kube-proxy
  ansible.builtin.command:
    argv: "{{ bootstrap_kube_proxy + ['switch', inventory_hostname] }}"
    stdin: "{{ bootstrap_proxy.wanted }}"
    expand_argument_vars: false
  delegate_to: "{{ bootstrap_leader }}"
  vars:
    deployctl_effect: replace the pod of kube-proxy
    deployctl_point_of_no_return: "{{ bootstrap_rollback_advice }}"
  changed_when: true
