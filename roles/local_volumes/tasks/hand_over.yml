# The provisioner sees only volumes that bear its name. It tries to create any other again for ever, and is never Ready.
- name: Hand over the PersistentVolumes
  delegate_to: "{{ _local_volumes_api_host }}"
  vars:
    annotation: pv.kubernetes.io/provisioned-by
    provisioner: >-
      local-volume-provisioner-{{ _local_volumes_node.name }}{{
      '' if local_volumes_use_node_name_only | bool else '-' ~ _local_volumes_own_node.resources[0].metadata.uid }}
  block:
    - name: List the PersistentVolumes
      kubernetes.core.k8s_info:
        kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
        kind: PersistentVolume
        hidden_fields: [metadata.managedFields]
      register: _local_volumes_existing

    - name: Note those of this host that do not bear the provisioner's name
      ansible.builtin.set_fact:
        _local_volumes_unseen: "{{ own | zip(makers) | rejectattr('1', 'eq', provisioner) | map('first') | list }}"
      vars:
        own: "{{ _local_volumes_existing.resources | selectattr('metadata.name', 'in', _local_volumes_names) | list }}"
        makers: "{{ own | map(attribute='metadata.annotations', default={}) | map('dict2items') | map('selectattr', 'key', 'eq', annotation)
          | map('map', attribute='value') | map('join') | list }}"

    - name: Read the classes' reclaim policies
      kubernetes.core.k8s_info:
        kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
        api_version: storage.k8s.io/v1
        kind: StorageClass
      register: _local_volumes_cluster_classes
      when: _local_volumes_unseen is truthy

    # A claimed volume keeps its policy: Delete would empty it, and its data was put there to be retained.
    - name: Give them its name, and the free ones their class's policy
      kubernetes.core.k8s:
        kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
        state: patched
        kind: PersistentVolume
        name: "{{ item.metadata.name }}"
        definition:
          metadata:
            annotations: "{{ {annotation: provisioner} }}"
          spec:
            persistentVolumeReclaimPolicy: "{{ kept if item.spec.claimRef is defined else policies[item.spec.storageClassName] | default(kept) }}"
      vars:
        kept: "{{ item.spec.persistentVolumeReclaimPolicy }}"
        classes: "{{ _local_volumes_cluster_classes.resources }}"
        policies: "{{ dict(classes | map(attribute='metadata.name') | zip(classes | map(attribute='reclaimPolicy'))) }}"
      loop: "{{ _local_volumes_unseen }}"
      loop_control:
        label: "{{ item.spec.local.path }}"

    - name: Say which volumes will not be emptied
      ansible.builtin.debug:
        msg: >-
          These volumes have been claimed, and keep the policy Retain: {{ retained | join(', ') }}.
          For the provisioner to empty one after its release, set its persistentVolumeReclaimPolicy to Delete.
      vars:
        retained: >-
          {{ _local_volumes_unseen | selectattr('spec.claimRef', 'defined') | selectattr('spec.persistentVolumeReclaimPolicy', 'eq', 'Retain')
             | map(attribute='metadata.name') | list }}
      when: retained is truthy
