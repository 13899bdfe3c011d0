# Labels and taints. An annotation on the Node lists those that came from the inventory, and so go with it.
- name: Compare the Node's labels and taints
  ansible.builtin.set_fact:
    bootstrap_marks: "{{ lookup('ansible.builtin.template', bootstrap_templates ~ '/marks.yml.njk') | from_yaml if node else [] }}"
    bootstrap_managed_before: "{{ managed }}"
    bootstrap_managed:
      labels: "{{ node_labels | list | sort }}"
      taints: "{{ node_taints | map('regex_replace', '=.*:', ':') | sort }}"
      runs_workloads: "{{ runs_workloads }}"
  vars:
    node: "{{ bootstrap_cluster.nodes[inventory_hostname] | default({}) }}"
    managed: "{{ {'labels': [], 'taints': [], 'runs_workloads': false} | combine(node.managed | default({}, true)) }}"
    runs_workloads: "{{ bootstrap_is_control_plane and 'kube_node' in group_names }}"
    reservation: [node-role.kubernetes.io/control-plane:NoSchedule]
    taints: "{{ node_taints + (reservation if managed.runs_workloads and not runs_workloads else []) }}"
    owned_taints: "{{ managed.taints + (reservation if runs_workloads and not managed.runs_workloads else []) }}"

- name: See whether any Node is due
  ansible.builtin.set_fact:
    bootstrap_is_due: >-
      {{ ansible_play_hosts | map('extract', hostvars) | map(attribute='bootstrap_marks', default=[]) | select | list | length > 0
         or 'marks' in bootstrap_half_done }}
  run_once: true

- name: Roll out the labels and taints
  ansible.builtin.include_role:
    name: rollout
  vars:
    cluster_rollout_settle: 0
    rollout_name: marks
    rollout_needed: "{{ bootstrap_marks | length > 0 }}"
    rollout_change: node_labels and node_taints ({{ bootstrap_marks | map(attribute='change') | join(' ') }})
    rollout_role: bootstrap
    rollout_check: marks_check
    rollout_work: marks_change
    rollout_undo: marks_undo
    rollout_restarts_api: false
    rollout_checks_quorum: false
  when: bootstrap_is_due

- name: Note on the Node which are the inventory's
  ansible.builtin.command: >-
    {{ bootstrap_kubectl }} annotate node {{ inventory_hostname | quote }} --overwrite
    cluster-bootstrap/managed={{ bootstrap_managed | to_json | quote }}
  delegate_to: "{{ bootstrap_leader }}"
  changed_when: false
  when: bootstrap_managed != bootstrap_managed_before
