- name: Create the PersistentVolumes without the provisioner
  when: not _local_volumes_node.provisioner
  delegate_to: "{{ _local_volumes_api_host }}"
  vars:
    _local_volumes_listed: "{{ _local_volumes_kept }}"
  block:
    - name: Create the PersistentVolumes
      kubernetes.core.k8s:
        kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
        definition: "{{ lookup('ansible.builtin.template', _local_volumes_templates ~ '/volumes.yml.njk') }}"
      when: not _local_volumes_offline | bool

    - name: Write the PersistentVolumes
      ansible.builtin.template:
        src: "{{ _local_volumes_templates }}/volumes.yml.njk"
        dest: "{{ cluster_objects_dir }}/local-volumes-{{ _local_volumes_node.name }}.yml"
        mode: "0644"
      when: _local_volumes_offline | bool

- name: Check the provisioner's work
  when:
    - _local_volumes_node.provisioner and local_volumes_mount | bool and local_volumes_wait_timeout | int > 0
    - not _local_volumes_offline | bool and not ansible_check_mode
  delegate_to: "{{ _local_volumes_api_host }}"
  block:
    - name: Find the host's Node
      kubernetes.core.k8s_info:
        kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
        kind: Node
        name: "{{ _local_volumes_node.name }}"
      register: _local_volumes_own_node

    - name: Wait until every volume of a ready node is published
      kubernetes.core.k8s_info:
        kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
        kind: PersistentVolume
        hidden_fields: [metadata.managedFields, spec]
      vars:
        _local_volumes_listed: "{{ _local_volumes_kept }}"
        expected: >-
          {{ lookup('ansible.builtin.template', _local_volumes_templates ~ '/volumes.yml.njk')
             | from_yaml_all | map(attribute='metadata.name') | list }}
      register: _local_volumes_published
      until: expected is subset(_local_volumes_published.resources | default([]) | map(attribute='metadata.name') | list)
      retries: "{{ local_volumes_wait_timeout | int // 5 + 1 }}"
      delay: 5
      when: >-
        _local_volumes_own_node.resources | map(attribute='status.conditions', default=[]) | flatten
        | selectattr('type', 'eq', 'Ready') | selectattr('status', 'eq', 'True') | list | length > 0
