- name: Check that the hosts agree on each StorageClass
  ansible.builtin.assert:
    that: _local_volumes_storage_classes | map(attribute='name') | unique | list | length == _local_volumes_storage_classes | length
    fail_msg: "A class has different storageClass settings on different hosts: {{ _local_volumes_storage_classes | to_json }}"
    quiet: true

- name: Apply the objects
  delegate_to: "{{ _local_volumes_api_host }}"
  vars:
    _local_volumes_provisioners: "{{ lookup('ansible.builtin.template', _local_volumes_templates ~ '/provisioners.yml.njk') | from_yaml }}"
  block:
    # First, because the provisioner finds no volume of a class that does not exist.
    - name: Apply the StorageClasses
      kubernetes.core.k8s:
        kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
        template: "{{ _local_volumes_templates }}/storage-classes.yml.njk"
      when: _local_volumes_storage_classes | length > 0

    - name: Find the provisioners that exist
      kubernetes.core.k8s_info:
        kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
        api_version: apps/v1
        kind: DaemonSet
        namespace: "{{ local_volumes_namespace }}"
        label_selectors: [app.kubernetes.io/name=local-volume-provisioner, app.kubernetes.io/managed-by=deployctl]
      register: _local_volumes_daemon_sets

    - name: Delete the provisioners that serve no node
      kubernetes.core.k8s:
        kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
        namespace: "{{ local_volumes_namespace }}"
        name: "{{ item }}"
        definition: [{apiVersion: apps/v1, kind: DaemonSet}, {apiVersion: v1, kind: ConfigMap}]
        state: absent
      loop: "{{ _local_volumes_provisioners | rejectattr('nodes') | map(attribute='name') | list }}"

    - name: Create the namespace
      kubernetes.core.k8s:
        kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
        kind: Namespace
        name: "{{ local_volumes_namespace }}"
      when: _local_volumes_provisioners | selectattr('nodes') | list | length > 0

    - name: Apply the provisioners
      kubernetes.core.k8s:
        kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
        template: "{{ _local_volumes_templates }}/workload.yml.njk"
        apply: true
      when: _local_volumes_provisioners | selectattr('nodes') | list | length > 0
