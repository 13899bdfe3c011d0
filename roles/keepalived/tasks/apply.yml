- name: Find the nodes that are to run keepalived
  kubernetes.core.k8s_info:
    kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
    kind: Node
    label_selectors: "{{ _keepalived_node_labels }}"
  delegate_to: "{{ _keepalived_api_host }}"
  register: _keepalived_nodes

- name: Note those that are ready
  ansible.builtin.set_fact:
    _keepalived_ready: >-
      {{ _keepalived_nodes.resources | zip(ready_conditions) | selectattr('1') | map(attribute='0.metadata.name') | list }}
    _keepalived_attempt: 0
  vars:
    ready_conditions: >-
      {{ _keepalived_nodes.resources | map(attribute='status.conditions', default=[])
         | map('selectattr', 'type', 'eq', 'Ready') | map('selectattr', 'status', 'eq', 'True') | map('list') | list }}

- name: Check that they have the interface
  ansible.builtin.command:
    argv: [ip, link, show, dev, "{{ keepalived_interface }}"]
  loop: "{{ _keepalived_ready | select('in', groups.all) | list }}"
  delegate_to: "{{ item }}"
  ignore_unreachable: true
  register: _keepalived_interfaces
  changed_when: false
  check_mode: false

# A Node stays Ready for a while after its host has died.
- name: Count those that do not answer as down
  ansible.builtin.set_fact:
    _keepalived_ready: "{{ _keepalived_ready | reject('in', silent) | list }}"
    _keepalived_silent: "{{ silent }}"
  vars:
    silent: "{{ _keepalived_interfaces.results | default([]) | selectattr('unreachable', 'defined') | map(attribute='item') | list }}"

- name: Read the DaemonSet that runs already
  kubernetes.core.k8s_info:
    kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
    api_version: apps/v1
    kind: DaemonSet
    namespace: "{{ keepalived_namespace }}"
    name: keepalived
  delegate_to: "{{ _keepalived_api_host }}"
  register: _keepalived_daemon_sets

- name: Refuse to take keepalived off every node
  ansible.builtin.fail:
    msg: >-
      Nothing was changed, because no ready node has the labels {{ _keepalived_node_labels | join(',') }}, and none would hold
      {{ keepalived_vip }}. Correct keepalived_node_selector, or label the nodes first.
  when:
    - _keepalived_ready | length == 0
    - _keepalived_daemon_sets.resources | map(attribute='status.numberAvailable', default=0) | sum > 0

- name: Choose the image
  ansible.builtin.import_tasks: keep_image.yml
  vars:
    _keepalived_running_image: "{{ _keepalived_daemon_sets.resources | map(attribute='spec.template.spec.containers.0.image') | join }}"

- name: Roll out the objects
  ansible.builtin.include_role:
    name: rollout
    tasks_from: daemon_set
  vars:
    rollout_name: keepalived
    rollout_namespace: "{{ keepalived_namespace }}"
    rollout_objects: [{kind: Secret, name: keepalived-etc}, {kind: ConfigMap, name: keepalived-bin}]
    rollout_selector: application=keepalived
    rollout_down: "{{ _keepalived_nodes.resources | length - _keepalived_ready | length }}"
    rollout_timeout: "{{ keepalived_wait_timeout if _keepalived_ready | length > 0 else 0 }}"
    rollout_api_host: "{{ _keepalived_api_host }}"
    rollout_change: >-
      {{ 'keepalived_*' if keepalived_image in _keepalived_daemon_sets.resources | map(attribute='spec.template.spec.containers.0.image')
         else 'keepalived_image' }}
    rollout_role: keepalived
    rollout_work: objects
    rollout_finish: holder

- name: Warn that no node runs keepalived
  ansible.builtin.debug:
    msg: "Warning: no ready node has the labels {{ _keepalived_node_labels | join(',') }}, so none holds {{ keepalived_vip }} yet."
  when: _keepalived_ready | length == 0
