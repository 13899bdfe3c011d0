# Lists in `bootstrap_changes` what must be done to the node's files, and rolls that out. node.yml and vip.yml have only looked.
- name: Read the settings that new members have joined with
  ansible.builtin.include_tasks: read_settings.yml
  vars:
    bootstrap_awaited: "{{ ansible_play_hosts }}"
  when: ansible_play_hosts | difference(bootstrap_members) | length > 0 and not ansible_check_mode

- name: Warn that the settings cannot be compared
  ansible.builtin.debug:
    msg: "Warning: {{ bootstrap_leader }} got no answer from the API, so Kubernetes' settings, labels and taints are left as they are."
  run_once: true
  when: not bootstrap_cluster.config_maps

- name: Warn of settings that may have been changed by hand
  ansible.builtin.debug:
    msg: "Warning: {{ deployctl_effect }}"
  vars:
    deployctl_effect: >-
      The cluster has other {{ bootstrap_doubtful | join(', ') }} than the inventory, and nothing tells which of them was changed.
      They are left as they are. To apply the inventory's, pass -e cluster_confirm=true.
  changed_when: deployctl_planning is defined
  run_once: true
  when: bootstrap_doubtful | length > 0 and not cluster_confirm | bool

- name: Warn of settings that only a control plane can apply
  ansible.builtin.debug:
    msg: "Warning: {{ deployctl_effect }}"
  vars:
    deployctl_effect: kube-proxy's settings have changed, but are left as they are, since no control plane is in this run.
  changed_when: deployctl_planning is defined
  run_once: true
  when:
    - bootstrap_leader not in ansible_play_hosts
    - bootstrap_asked.cluster_kube_proxy_config != bootstrap_applied.cluster_kube_proxy_config

- name: Start with no change
  ansible.builtin.set_fact:
    bootstrap_changes: []

- name: List a change of containerd
  ansible.builtin.include_tasks: compare_containerd.yml
  when: bootstrap_defers_containerd and (bootstrap_containerd_config is changed or (bootstrap_new_runtime_programs + bootstrap_new_cni_programs) | length > 0)

- name: List a change of the pod that holds the address
  ansible.builtin.set_fact:
    bootstrap_changes: "{{ bootstrap_changes + [change | combine({'part': 'vip'})] }}"
  vars:
    change: "{{ _keepalived_api_change if cluster_vip_provider == 'keepalived' else _kube_vip_change }}"
  when: bootstrap_defers_vip and change.is_due

- name: List a change of kubeadm's files
  ansible.builtin.include_tasks: compare_kubeadm.yml
  when: bootstrap_cluster.config_maps | length > 0 and bootstrap_before != bootstrap_after

# A node that is absent, and has no record of its own, would be taken to have what is published.
- name: See whether any node is due, and which of the cluster's own settings are
  ansible.builtin.set_fact:
    bootstrap_published_parts: >-
      {{ (['cluster_kubeadm_config'] if is_changed.kubeadm and bootstrap_control_planes is subset(ansible_play_hosts) else [])
         + (['cluster_kubelet_config'] if is_changed.kubelet and bootstrap_nodes is subset(ansible_play_hosts) else []) }}
    bootstrap_is_due: "{{ ansible_play_hosts | map('extract', hostvars) | map(attribute='bootstrap_changes', default=[]) | select | list | length > 0 }}"
  vars:
    asked: "{{ hostvars[bootstrap_leader].bootstrap_asked | default(bootstrap_applied) }}"
    is_changed:
      kubeadm: "{{ asked.cluster_kubeadm_config != bootstrap_applied.cluster_kubeadm_config }}"
      kubelet: "{{ asked.cluster_kubelet_config != bootstrap_applied.cluster_kubelet_config }}"
  run_once: true

- name: Roll out the nodes' files
  ansible.builtin.include_role:
    name: rollout
  vars:
    rollout_name: settings
    rollout_needed: "{{ bootstrap_changes | length > 0 }}"
    rollout_change: "{{ bootstrap_changes | map(attribute='settings') | flatten | join(', ') }}"
    rollout_role: bootstrap
    rollout_work: change_files
    rollout_finish: try_pod
    rollout_files: "{{ bootstrap_changes | map(attribute='files') | flatten }}"
    rollout_address_files: "{{ bootstrap_changes | selectattr('part', 'eq', 'vip') | map(attribute='files') | flatten }}"
    rollout_services: "{{ bootstrap_changes | map(attribute='services', default=[]) | flatten | unique }}"
    rollout_images: "{{ bootstrap_changes | map(attribute='images') | flatten }}"
    rollout_restarts_api: "{{ rollout_files | select('search', '/manifests/(etcd|kube-apiserver|kube-vip|keepalived-api)[.]') | list | length > 0 }}"
    rollout_interruption: "{{ bootstrap_changes | map(attribute='interruption', default='') | join }}"
  when: bootstrap_is_due

- name: Keep the new settings for later runs, joins and upgrades
  ansible.builtin.include_tasks: publish.yml
  when: bootstrap_cluster.config_maps | length > 0 and (bootstrap_before != bootstrap_after or bootstrap_published_parts | length > 0)
