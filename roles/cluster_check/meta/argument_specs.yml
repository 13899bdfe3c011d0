argument_specs:
  main:
    short_description: Prove that pods reach each other across nodes, a Service and the cluster's DNS
    description:
      - >-
        Starts a pod of containerd's own pause image on each node of the run, cordoned and tainted ones too. From each pod's
        network it fetches 8 kB from the pods of the next three nodes, then from a new Service, and then looks up that
        Service's name. Up to four nodes, that is every pair. If a step fails, the run fails and names the nodes and the likely cause.
      - >-
        The pods meet the `restricted` Pod Security level. Everything is deleted afterwards, so the role reports no change.
        After a killed run, Kubernetes deletes it once both time limits and about five more minutes have passed.
      - >-
        The role says so and checks nothing in check mode, and when no control plane is among the run's hosts. It says so and
        leaves out a node that has no room for another pod.
      - >-
        Each node needs `kubectl`, util-linux, `getent` and `systemd-socket-activate`, and a control plane needs `admin.conf`.
    options:
      cluster_check_enabled:
        type: bool
        description: >-
          Whether the host takes part. Without it, `deployctl.cluster.site` checks a cluster that it bootstraps, unless
          `cluster_pod_network` is `none`. Set it once your own pod network is installed, or for a cluster built by other means.
      cluster_check_start_timeout: {type: int, description: Seconds that the pods get to start.}
      cluster_check_timeout: {type: int, description: Seconds for which each pod tries again.}
      cluster_check_namespace: {type: str, description: "An existing namespace for the pods, their Service and their NetworkPolicy."}
      cluster_check_image: {type: str, description: "An image that only waits, and can run as any user. If empty, containerd's sandbox image."}
      cluster_check_port: {type: int, description: "The TCP port of the pods and the Service, above 1023. No port of a node is opened."}
