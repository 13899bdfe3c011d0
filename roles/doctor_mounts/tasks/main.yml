- name: Work out the local volumes that the host should have
  ansible.builtin.include_role:
    name: local_volumes
    tasks_from: settings
  when: _doctor_mounts_has_volumes | bool

- name: Compare fstab with the mounts
  ansible.builtin.include_role:
    name: doctor
    tasks_from: probe
  vars:
    doctor_script: mounts.sh
    doctor_arguments: >-
      {{ [_doctor_mounts_fstab, 'mount' if local_volumes_mount | default(true) | bool else 'list']
         + volumes | map(attribute='source') | zip(volumes | map(attribute='target'), volumes | map(attribute='options')) | flatten }}
    volumes: "{{ _local_volumes_node.volumes | rejectattr('removed') | list if _doctor_mounts_has_volumes | bool else [] }}"
