- name: Read the settings
  ansible.builtin.import_tasks: read_settings.yml

- name: Start a new list of problems
  ansible.builtin.set_fact:
    bootstrap_problems: []

# One that was made by hand, ConfigMap and all, is no change any more.
- name: Refuse a change that a running cluster cannot follow
  ansible.builtin.set_fact: &refuse
    bootstrap_problems: "{{ bootstrap_problems + [bootstrap_problem | combine({'host': inventory_hostname})] }}"
  vars:
    fixed: "{{ bootstrap_changed | select('match', '(' ~ bootstrap_unchangeable | join('|') ~ ')([.]|$)') | list }}"
    pair: ["{{ bootstrap_before | combine(bootstrap_live) }}", "{{ bootstrap_after }}"]
    refused: "{{ fixed | select('in', lookup('ansible.builtin.template', bootstrap_templates ~ '/differences.txt.njk').split()) | list }}"
    bootstrap_problem: {check: settings, text: "cannot change {{ refused | join(', ') }} in a running cluster; set it back"}
  when: bootstrap_is_member and fixed | length > 0 and refused | length > 0

- name: Refuse a flag that makes such a change
  ansible.builtin.set_fact: *refuse
  vars:
    lists: >-
      {{ [bootstrap_before, bootstrap_after, bootstrap_live]
         | map(attribute='cluster_kubeadm_config.' ~ item.key ~ '.extraArgs', default=[]) | map('default', [], true)
         | map('select', 'mapping') | map('selectattr', 'name', 'defined') | map('selectattr', 'name', 'in', item.value) | map('list') | list }}
    refused: "{{ lists[0] | symmetric_difference(lists[1]) | map(attribute='name') | unique | list }}"
    bootstrap_problem:
      check: settings
      text: cannot change {{ refused | join(', ') }} of cluster_kubeadm_config.{{ item.key }}.extraArgs in a running cluster; set it back
  loop: "{{ bootstrap_unchangeable_flags | dict2items if bootstrap_is_member and bootstrap_changed else [] }}"
  loop_control:
    label: "{{ item.key }}"
  when: refused | length > 0 and lists[1] != lists[2]

- name: Refuse a version that kube_version does not name
  ansible.builtin.set_fact: *refuse
  vars:
    bootstrap_problem: {check: version, text: "cannot change cluster_kubeadm_config.kubernetesVersion; remove it, and use kube_version"}
  when: cluster_kubeadm_config.kubernetesVersion | default(bootstrap_version) | string | regex_replace('^v', '') != bootstrap_version

- name: Refuse to give the control planes different settings
  ansible.builtin.set_fact: *refuse
  vars:
    absent: "{{ bootstrap_control_planes | difference(ansible_play_hosts) }}"
    bootstrap_problem:
      check: reach
      text: cannot take {{ bootstrap_changed | join(', ') }} without {{ absent | join(', ') }}, since an upgrade or a join would undo it
  when: bootstrap_is_member and absent | length > 0 and bootstrap_before.cluster_kubeadm_config != bootstrap_after.cluster_kubeadm_config

- name: Refuse a second pod network
  ansible.builtin.set_fact: *refuse
  vars:
    is_routed: "{{ '10-routed.conflist' in bootstrap_node.networks }}"
    bootstrap_problem:
      check: settings
      text: has the pod network {{ bootstrap_node.networks | join(', ') }}, so cluster_pod_network cannot change to {{ cluster_pod_network }}
  when:
    - bootstrap_is_member and bootstrap_node.networks | length > 0
    - cluster_pod_network == 'routed' and not is_routed or cluster_pod_network == 'manifest' and is_routed and bootstrap_node.networks | length == 1

- name: Refuse a second set of programs
  ansible.builtin.set_fact: *refuse
  vars:
    bootstrap_problem:
      check: settings
      text: runs {{ bootstrap_node.kubelet }}, so cluster_install cannot change to {{ cluster_install }}
  when: bootstrap_is_member and bootstrap_node.kubelet == ('/usr/local/bin/kubelet' if cluster_install == 'packages' else '/usr/bin/kubelet')

- name: Refuse another address for a member
  ansible.builtin.set_fact: *refuse
  vars:
    bootstrap_problem:
      check: settings
      text: >-
        joined as {{ bootstrap_node.address }}, which cannot change to {{ bootstrap_host.address }};
        set cluster_address back, or play deployctl.cluster.remove-node first
  when: bootstrap_is_member and bootstrap_node.address not in ['', bootstrap_host.address]

- name: Refuse to give the name of a living node to another machine
  ansible.builtin.set_fact: *refuse
  vars:
    namesake: "{{ bootstrap_cluster.nodes[inventory_hostname] | default({'ready': ''}) }}"
    bootstrap_problem:
      check: duplicate
      text: >-
        is a new machine, but a Node of this name is Ready at {{ namesake.address }}; switch that off, or play
        deployctl.cluster.remove-node -e node={{ inventory_hostname }} with its address in the inventory
  when: bootstrap_host.state == 'fresh' and namesake.ready == 'True' and bootstrap_host.address not in namesake.address.split()

- name: Refuse labels and taints that cannot be set
  ansible.builtin.set_fact: *refuse
  vars:
    refused: >-
      {{ node_labels | select('match', 'kubernetes[.]io/(hostname|os|arch)$|-') | list
         + node_taints | reject('match', bootstrap_taint_form) | list }}
    bootstrap_problem:
      check: settings
      text: cannot take {{ refused | join(', ') }}; node_labels may not have kubelet's own, and node_taints are KEY=VALUE:EFFECT
  when: refused | length > 0

- name: Gather the problems
  ansible.builtin.set_fact:
    bootstrap_all_problems: "{{ ansible_play_hosts | map('extract', hostvars, 'bootstrap_problems') | flatten }}"
  run_once: true

- name: Stop if anything is wrong
  ansible.builtin.import_tasks: stop_on_problems.yml
