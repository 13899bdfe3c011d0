ansible_connection: local
ansible_become: false

# Everything is written under this folder, which must not be inside the inventory. Nothing is mounted, and no API server is called.
local_output: "{{ playbook_dir }}/output"
local_root: "{{ local_output }}/{{ inventory_hostname }}"
cluster_objects_dir: "{{ local_output }}/objects"

kube_vip_enabled: true
kube_vip_manifest_dir: "{{ local_root }}/etc/kubernetes/manifests"
kube_vip_address: 192.0.2.100
kube_vip_interface: eth0
kube_vip_controlplane_enabled: true
kube_vip_arp_enabled: true

local_volumes_enabled: true
local_volumes_mount: false
local_volumes_fstab: "{{ local_root }}/etc/fstab"
local_volumes_classes:
  - name: local-storage
    hostDir: "{{ local_root }}/mnt/local-volumes"
    mountDir: /mnt/local-volumes
    bindMounts:
      - srcRoot: "{{ local_root }}/var/lib/local-volumes"
        mounts: [vol1, vol2]

keepalived_vip: 192.0.2.101
keepalived_interface: eth0
keepalived_password: example
