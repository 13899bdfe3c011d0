# Each lab has its own addresses and keys, and names them in the environment.
ansible_ssh_common_args: "-F {{ lookup('env', 'LAB_SSH_CONFIG') }}"

kube_vip_enabled: true
kube_vip_address: "{{ lookup('env', 'LAB_API_VIP') }}"
kube_vip_interface: eth0
kube_vip_controlplane_enabled: true
kube_vip_arp_enabled: true

local_volumes_enabled: true
local_volumes_classes:
  - name: local-storage
    hostDir: /mnt/local-volumes
    bindMounts:
      - srcRoot: /var/lib/local-volumes
        volPerNode: 2

keepalived_vip: "{{ lookup('env', 'LAB_SERVICE_VIP') }}"
keepalived_interface: eth0
keepalived_password: lab-only

# The hosts share this machine's disk, however full that is.
doctor_disk_percent: 100
