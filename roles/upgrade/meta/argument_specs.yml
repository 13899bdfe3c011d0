argument_specs:
  main:
    short_description: Upgrade Kubernetes with kubeadm, one node after another
    description:
      - Play it on the groups C(kube_control_plane) and C(kube_node) together, as root.
      - The variables of the roles C(bootstrap), C(backup), C(maintenance) and C(rollout) apply.
    options:
      kube_version:
        type: str
        description: The version to go to, of the cluster's minor or the next. It must be given.
