argument_specs:
  main:
    short_description: Find the cluster's members, for the playbooks that work on a running cluster
    description:
      - The role's other task files drain a node for C(deployctl.cluster.upgrade) and C(deployctl.cluster.reboot).
    options:
      cluster_drain_timeout:
        type: int
        description: Seconds to wait for a node's pods to leave.
      cluster_drain_force:
        type: bool
        description: Whether a drain deletes pods that no controller would make again.
