- name: Create the PersistentVolumes without the provisioner
  when: not _local_volumes_node.provisioner and _local_volumes_kept | length > 0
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

- name: Leave the volumes to the provisioner
  ansible.builtin.include_tasks: provisioner.yml
  when: _local_volumes_node.provisioner and not _local_volumes_offline | bool
