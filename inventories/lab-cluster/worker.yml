# Apart from the control planes, so that the cluster can be built without it first.
kube_node:
  hosts:
    h4:
      # Unlike the others, this host gets the offline folder from the controller.
      cluster_offline_folder: "{{ lookup('env', 'LAB') }}/share/offline"
      cluster_offline_remote: false
