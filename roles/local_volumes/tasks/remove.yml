- name: Look at the volumes to remove
  ansible.builtin.stat:
    path: "{{ item }}"
    get_checksum: false
    get_mime: false
    get_attributes: false
  loop: "{{ _local_volumes_removed | map(attribute='source') | list + _local_volumes_removed | map(attribute='target') | list }}"
  register: _local_volumes_leaving

- name: Look for data in them
  ansible.builtin.find:
    paths: "{{ _local_volumes_leaving.results | selectattr('stat.exists') | map(attribute='item') | list }}"
    file_type: any
    hidden: true
  when: _local_volumes_leaving.results | selectattr('stat.exists') | list | length > 0
  register: _local_volumes_data

- name: Refuse to remove data
  ansible.builtin.assert:
    that: local_volumes_remove_data | bool or _local_volumes_data.files | default([]) | length == 0
    fail_msg: >-
      There is data in {{ _local_volumes_data.files | default([]) | map(attribute='path') | map('dirname') | unique | join(', ') }}.
      Set local_volumes_remove_data to delete it.
    quiet: true

- name: Withdraw them from the cluster
  when: not _local_volumes_offline | bool
  delegate_to: "{{ _local_volumes_api_host }}"
  vars:
    _local_volumes_listed: "{{ _local_volumes_removed }}"
  block:
    - name: Find their PersistentVolumes
      kubernetes.core.k8s_info:
        kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
        kind: PersistentVolume
        name: "{{ item }}"
      loop: >-
        {{ lookup('ansible.builtin.template', _local_volumes_templates ~ '/volumes.yml.njk')
           | from_yaml_all | map(attribute='metadata.name') | list }}
      register: _local_volumes_published

    - name: Refuse to remove a volume that is claimed
      ansible.builtin.assert:
        that: claimed | length == 0
        fail_msg: "Delete the claims first: {{ claimed | map(attribute='spec.claimRef.name') | join(', ') }}."
        quiet: true
      vars:
        claimed: >-
          {{ _local_volumes_published.results | map(attribute='resources') | flatten
             | selectattr('spec.claimRef', 'defined') | rejectattr('status.phase', 'in', ['Released', 'Failed']) | list }}

- name: Unmount them
  ansible.posix.mount:
    path: "{{ item.target }}"
    fstab: "{{ local_volumes_fstab }}"
    state: absent
  loop: "{{ _local_volumes_removed }}"
  loop_control:
    label: "{{ item.target }}"

# After the unmounting, or the provisioner would publish them again.
- name: Delete their PersistentVolumes
  kubernetes.core.k8s:
    kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
    definition: "{{ lookup('ansible.builtin.template', _local_volumes_templates ~ '/volumes.yml.njk') }}"
    state: absent
  vars:
    _local_volumes_listed: "{{ _local_volumes_removed }}"
  when: not _local_volumes_offline | bool
  delegate_to: "{{ _local_volumes_api_host }}"

- name: Delete their sources
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop: "{{ _local_volumes_removed | map(attribute='source') | list }}"
