- name: Find the host's Node
  kubernetes.core.k8s_info:
    kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
    kind: Node
    name: "{{ _local_volumes_node.name }}"
  delegate_to: "{{ _local_volumes_api_host }}"
  register: _local_volumes_own_node

- name: Name the host's PersistentVolumes
  ansible.builtin.set_fact:
    _local_volumes_names: >-
      {{ lookup('ansible.builtin.template', _local_volumes_templates ~ '/volumes.yml.njk')
         | from_yaml_all | map(attribute='metadata.name') | list }}
  vars:
    _local_volumes_listed: "{{ _local_volumes_kept }}"

- name: Hand over the PersistentVolumes that the provisioner did not make
  ansible.builtin.include_tasks: hand_over.yml
  when: _local_volumes_names is truthy and (local_volumes_use_node_name_only | bool or _local_volumes_own_node.resources is truthy)

- name: Check the provisioner's work on a ready node
  when:
    - local_volumes_mount | bool and local_volumes_wait_timeout | int > 0 and not ansible_check_mode
    - >-
      _local_volumes_own_node.resources | map(attribute='status.conditions', default=[]) | flatten
      | selectattr('type', 'eq', 'Ready') | selectattr('status', 'eq', 'True') | list | length > 0
  delegate_to: "{{ _local_volumes_api_host }}"
  block:
    - name: Wait until the provisioner is Ready
      kubernetes.core.k8s_info:
        kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
        kind: Pod
        namespace: "{{ local_volumes_namespace }}"
        label_selectors: [app.kubernetes.io/name=local-volume-provisioner]
        field_selectors: ["spec.nodeName={{ _local_volumes_node.name }}"]
        hidden_fields: [metadata.managedFields, spec]
      register: _local_volumes_pods
      until: _local_volumes_is_ready | bool
      retries: "{{ _local_volumes_polls }}"
      delay: "{{ _local_volumes_poll_seconds }}"
      ignore_errors: true

    - name: Say why it may not be
      ansible.builtin.fail:
        msg: >-
          The provisioner on {{ _local_volumes_node.name }} is not Ready. {{ _local_volumes_pods.msg | default('') }}
          It needs its image, a StorageClass for each class, and nothing but mount points and block devices in
          {{ _local_volumes_node.folders.hostDir | join(' and ') }}. See `kubectl logs --namespace {{ local_volumes_namespace }}
          {{ _local_volumes_pods.resources | default([]) | map(attribute='metadata.name') | first | default('POD') }}`.
      when: not _local_volumes_is_ready | bool

    - name: Wait until every volume is published
      kubernetes.core.k8s_info:
        kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
        kind: PersistentVolume
        hidden_fields: [metadata.managedFields, spec]
      register: _local_volumes_published
      until: _local_volumes_names is subset(_local_volumes_published.resources | default([]) | map(attribute='metadata.name') | list)
      retries: "{{ _local_volumes_polls }}"
      delay: "{{ _local_volumes_poll_seconds }}"
      when: _local_volumes_names is truthy
