# A starting point, with Kubespray's group names. The addresses are for documentation: put in your own.
# Use each host's Node name as its name here.
all:
  children:
    kube_control_plane:
      hosts:
        node1: {ansible_host: 192.0.2.11}
        node2: {ansible_host: 192.0.2.12}
        node3: {ansible_host: 192.0.2.13}
    kube_node:
      hosts:
        node4: {ansible_host: 192.0.2.14}
    k8s_cluster:
      children:
        kube_control_plane:
        kube_node:
