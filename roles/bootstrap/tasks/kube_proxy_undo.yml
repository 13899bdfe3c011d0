- name: Give kube-proxy its previous configuration
  ansible.builtin.command:
    argv: "{{ bootstrap_kube_proxy + ['switch', inventory_hostname] }}"
    stdin: "{{ bootstrap_proxy.previous }}"
    expand_argument_vars: false
  delegate_to: "{{ bootstrap_leader }}"
  changed_when: true
