local_volumes_classes:
  - name: lvp-fake-root
    hostDir: /mnt/local-volume-provisioner
    bindMounts:
      - srcRoot: /var/lib/local-volume-provisioner
        mounts: [vol1, vol2, vol3, vol4, vol5, vol6, vol7, vol8, vol9, vol10, vol11, vol12, vol13, vol14, vol15]
local_volumes_node_name: "{{ kube_override_hostname | default(inventory_hostname, true) }}"
local_volumes_mount: true
local_volumes_fstab: /etc/fstab
local_volumes_remove_data: false

local_volumes_provisioner: true
local_volumes_capacity: 10Gi
local_volumes_namespace: "{{ local_volume_provisioner_namespace | default('kube-system') }}"
local_volumes_image: registry.k8s.io/sig-storage/local-volume-provisioner:v{{ local_volume_provisioner_version | default('2.9.0') }}
local_volumes_use_node_name_only: "{{ local_volume_provisioner_use_node_name_only | default(not local_volume_provisioner_enabled | default(false) | bool) }}"
local_volumes_wait_timeout: 180
