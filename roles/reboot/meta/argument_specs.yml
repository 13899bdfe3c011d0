argument_specs:
  main:
    short_description: Drain and reboot one node after another
    description:
      - Play it on the groups C(kube_control_plane) and C(kube_node) together, as root.
      - The variables of the roles C(maintenance) and C(rollout) apply.
    options:
      cluster_reboot_timeout:
        type: int
        description: Seconds to wait for a host to come back.
