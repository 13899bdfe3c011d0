- name: Wait for each node to be given its pods' addresses
  ansible.builtin.command: >-
    {{ bootstrap_kubectl }} get nodes
    --output='jsonpath={range .items[*]}{.metadata.name} {.spec.podCIDR} {.status.addresses[?(@.type=="InternalIP")].address}{"\n"}{end}'
  delegate_to: "{{ bootstrap_leader }}"
  run_once: true
  register: bootstrap_pod_ranges
  changed_when: false
  check_mode: false
  # kubeadm join can return before its node is registered. Check mode is asked last, or no plan could trust the result.
  until:
    - bootstrap_pod_ranges is succeeded
    - bootstrap_pod_ranges.stdout_lines | reject('match', '\\S+ \\S+ \\S+') | list | length == 0
    - bootstrap_awaited_nodes | difference(bootstrap_pod_ranges.stdout_lines | map('split') | map('first')) | length == 0 or ansible_check_mode
  retries: "{{ bootstrap_retries }}"
  delay: "{{ bootstrap_retry_delay }}"

- name: Make the folder of the CNI configuration
  ansible.builtin.file:
    path: /etc/cni/net.d
    state: directory

- name: Write the bridge and the routes
  ansible.builtin.template:
    src: "{{ bootstrap_templates }}/{{ item | basename }}.njk"
    dest: "{{ item }}"
    mode: "0644"
  vars:
    ranges: "{{ bootstrap_pod_ranges.stdout_lines | map('split') | list }}"
    own_range: "{{ (ranges | selectattr(0, 'eq', inventory_hostname) | first)[1] }}"
  loop:
    - /etc/cni/pod-routes.sh
    - /etc/systemd/system/pod-routes.service
    - /etc/cni/net.d/10-routed.conflist
  register: bootstrap_routes

- name: Keep the routes in place
  ansible.builtin.systemd_service:
    name: pod-routes
    state: "{{ 'restarted' if bootstrap_routes is changed else 'started' }}"
    enabled: true
    daemon_reload: "{{ bootstrap_routes is changed }}"
