# node1/, objects/ and etcd-anchor.json are what release 0.1.0 wrote. Never write them again with a later one.
all:
  vars:
    ansible_connection: local
    kube_config_dir: "{{ inventory_hostname }}"
    cluster_objects_dir: objects
    kube_vip_address: 192.0.2.100
    kube_vip_controlplane_enabled: true
    kube_vip_arp_enabled: true
    keepalived_api_vip: 192.0.2.102
    keepalived_api_interface: eth0
    keepalived_vip: 192.0.2.101
    keepalived_interface: eth0
    keepalived_password: example
    local_volumes_classes: [{name: disks, hostDir: /mnt/disks}]
  hosts: {node1: }
