- name: Check the settings
  ansible.builtin.import_tasks: check.yml
  vars:
    _etcd_anchor_rules: "{{ _etcd_anchor_setting_rules }}"

- name: Read the Nodes
  ansible.builtin.import_tasks: nodes.yml

- name: List the anchors
  kubernetes.core.k8s_info:
    kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
    kind: Pod
    namespace: "{{ etcd_anchor_namespace }}"
    label_selectors: "{{ _etcd_anchor_selectors }}"
    field_selectors: ["spec.nodeName!={{ node }}", status.phase=Running]
  delegate_to: "{{ _etcd_anchor_api_host }}"
  register: _etcd_anchor_others

- name: Choose a ready one that stays
  ansible.builtin.set_fact:
    _etcd_anchor_staying: "{{ _etcd_anchor_others.resources | selectattr('status.containerStatuses.0.ready') | first | default({}) }}"

- name: Stop without one
  ansible.builtin.fail:
    msg: "Refusing to remove {{ node }}: no other member of {{ etcd_anchor_name }} is healthy, so no quorum would be left."
  when: _etcd_anchor_staying is falsy

# A refusal is final, but a broken connection to the anchor is tried again.
- name: Check that the others keep a quorum
  ansible.builtin.command:
    argv: "{{ _etcd_anchor_exec + ['check-removal'] + _etcd_anchor_leaving }}"
  delegate_to: "{{ _etcd_anchor_api_host }}"
  register: _etcd_anchor_verdict
  until: _etcd_anchor_verdict is succeeded or 'Refusing' in _etcd_anchor_verdict.stderr | default('')
  changed_when: false
  check_mode: false

- name: Check that the host can be reached
  ansible.builtin.command: "true"
  changed_when: false
  when: not cluster_remove_force | default(false) | bool

- name: Confirm
  ansible.builtin.import_role:
    name: bootstrap
    tasks_from: confirm
  vars:
    bootstrap_question: "This takes {{ node }} out of the etcd cluster {{ etcd_anchor_name }}."
  when: not cluster_confirm | default(false) | bool and not ansible_check_mode

- name: Take the anchor off the Node, or it would join again
  kubernetes.core.k8s:
    kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
    state: patched
    kind: Node
    name: "{{ node }}"
    definition:
      metadata:
        labels: "{{ {_etcd_anchor_node_label: none} }}"
  delegate_to: "{{ _etcd_anchor_api_host }}"
  vars:
    deployctl_point_of_no_return: To make the host a member again, run deployctl.cluster.site.
  when: node in _etcd_anchor_cluster.anchored

# A pod on a dead host never finishes terminating.
- name: Wait for the anchor to stop
  kubernetes.core.k8s_info:
    kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
    kind: Pod
    namespace: "{{ etcd_anchor_namespace }}"
    label_selectors: "{{ _etcd_anchor_selectors }}"
    field_selectors: ["spec.nodeName={{ node }}"]
  delegate_to: "{{ _etcd_anchor_api_host }}"
  register: _etcd_anchor_left
  until: _etcd_anchor_left.resources | default(none) == []
  retries: "{{ _etcd_anchor_polls }}"
  delay: "{{ _etcd_anchor_poll_seconds }}"
  when: not cluster_remove_force | default(false) | bool and not ansible_check_mode

- name: Take a snapshot and remove the member
  ansible.builtin.command:
    argv: "{{ _etcd_anchor_exec + ['remove'] + _etcd_anchor_leaving }}"
  delegate_to: "{{ _etcd_anchor_api_host }}"
  vars:
    deployctl_point_of_no_return: To make the host a member again, run deployctl.cluster.site.
  register: _etcd_anchor_removal
  until: _etcd_anchor_removal is succeeded or 'Refusing' in _etcd_anchor_removal.stderr | default('')
  changed_when: "'Saved' in _etcd_anchor_removal.stdout | default('')"

- name: Say where the snapshot is
  ansible.builtin.debug:
    msg: "{{ _etcd_anchor_removal.stdout_lines[0] }} in {{ etcd_anchor_snapshot_dir }} on {{ _etcd_anchor_staying.spec.nodeName }}."
  when: _etcd_anchor_removal is changed

- name: Stop etcd, move its data aside and delete its keys
  ansible.builtin.script:
    cmd: retire.sh {{ [etcd_anchor_config_dir, etcd_anchor_data_dir, _etcd_anchor_manifest] | map('quote') | join(' ') }}
  register: _etcd_anchor_retirement
  changed_when: "'retired' in _etcd_anchor_retirement.stdout | default('')"
  ignore_unreachable: "{{ cluster_remove_force | default(false) | bool }}"
