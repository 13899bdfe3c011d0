- name: Have kube-proxy validate its configuration
  ansible.builtin.command:
    argv: "{{ bootstrap_kube_proxy + ['check', inventory_hostname] }}"
    stdin: "{{ bootstrap_proxy.wanted }}"
    expand_argument_vars: false
  delegate_to: "{{ bootstrap_leader }}"
  register: bootstrap_proxy_verdict
  changed_when: false
  failed_when: false
  check_mode: false
  when: inventory_hostname in rollout_order[0]

- name: Stop if it refuses
  ansible.builtin.fail:
    msg: "No kube-proxy was changed, because it refuses {{ bootstrap_proxy.names }}: {{ bootstrap_proxy_verdict.stderr }}"
  when: bootstrap_proxy_verdict.rc | default(0) != 0
