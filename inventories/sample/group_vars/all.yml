# Every variable is described in docs/roles/.

# The login, which needs sudo. Without this, ~/.ssh/config decides.
# ansible_user: ops

# For bare hosts: build the cluster first, with its API on this address. See docs/cluster.md.
# cluster_bootstrap: true
# cluster_vip: "{{ kube_vip_address }}"
# To hold that address with keepalived in place of kube-vip.
# cluster_vip_provider: keepalived
# Where the distribution's containerd is too old for Kubernetes, as Debian's is, take the official releases.
# cluster_install: download

# The run ends by proving pod to pod, a Service and DNS. Without this, it does so for a cluster that it builds.
# cluster_check_enabled: true

# Objects are applied from the first control plane, with this kubeconfig.
cluster_kubeconfig: /etc/kubernetes/admin.conf

# kube-vip: one address for the API server, free and in the control planes' subnet.
kube_vip_enabled: "{{ not (cluster_bootstrap | default(false) | bool and cluster_vip_provider | default('kube-vip') == 'keepalived') }}"
kube_vip_address: 192.0.2.100
kube_vip_interface: eth0
kube_vip_controlplane_enabled: true
kube_vip_arp_enabled: true

# Local volumes: folders under srcRoot, bind-mounted under hostDir. host_vars/node4.yml shows a host that differs.
local_volumes_enabled: true
local_volumes_classes:
  - name: local-storage
    hostDir: /mnt/local-volumes
    bindMounts:
      - srcRoot: /var/lib/local-volumes
        mounts: [vol1, vol2, vol3]
# Create the PersistentVolumes without the provisioner's image.
# local_volumes_provisioner: false

# keepalived: a second address, for workloads. Set a password (`deployctl vault encrypt_string`), then switch it on.
keepalived_enabled: false
keepalived_vip: 192.0.2.101
keepalived_interface: eth0
# keepalived_password:
keepalived_node_selector:
  node-role.kubernetes.io/control-plane: ""
# For networks that drop multicast.
# keepalived_unicast_peers: [192.0.2.11, 192.0.2.12, 192.0.2.13]

# An etcd cluster for workloads, apart from Kubernetes' own, on the control planes. See docs/etcd-anchor.md.
etcd_anchor_enabled: false
# etcd_anchor_hosts: [node1, node2, node3]
