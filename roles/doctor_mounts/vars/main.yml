_doctor_mounts_fstab: "{{ local_volumes_fstab | default('/etc/fstab') }}"
_doctor_mounts_has_volumes: >-
  {{ inventory_hostname in _doctor_nodes
     and local_volumes_enabled | default(local_volume_provisioner_enabled) | default(false) | bool }}
