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
  changed_when: false
  check_mode: false

- name: Read the DaemonSet that runs already
  kubernetes.core.k8s_info:
    kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
    api_version: apps/v1
    kind: DaemonSet
    namespace: "{{ keepalived_namespace }}"
    name: keepalived
  delegate_to: "{{ _keepalived_api_host }}"
  register: _keepalived_daemon_sets

- name: Choose the image
  ansible.builtin.import_tasks: keep_image.yml
  vars:
    _keepalived_running_image: "{{ _keepalived_daemon_sets.resources | map(attribute='spec.template.spec.containers.0.image') | join }}"

- name: Create the namespace and store the configuration
  kubernetes.core.k8s:
    kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
    template: "{{ _keepalived_templates }}/secret.yml.njk"
    hidden_fields: [data]
  delegate_to: "{{ _keepalived_api_host }}"

- name: Apply the DaemonSet
  kubernetes.core.k8s:
    kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
    definition: "{{ lookup('ansible.builtin.template', _keepalived_templates ~ '/workload.yml.njk') }}"
    apply: true
    wait: "{{ _keepalived_ready | length > 0 and keepalived_wait_timeout | int > 0 }}"
    wait_timeout: "{{ keepalived_wait_timeout }}"
  delegate_to: "{{ _keepalived_api_host }}"

- name: Warn that no node runs keepalived
  ansible.builtin.debug:
    msg: "Warning: no ready node has the labels {{ _keepalived_node_labels | join(',') }}, so none holds {{ keepalived_vip }} yet."
  when: _keepalived_ready | length == 0

- name: Check who holds the address
  ansible.builtin.include_tasks: holder.yml
  when: _keepalived_ready | length > 0 and keepalived_wait_timeout | int > 0 and not ansible_check_mode
