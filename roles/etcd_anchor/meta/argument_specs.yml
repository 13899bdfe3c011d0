argument_specs:
  main:
    short_description: Keep an etcd cluster of static pods with a DaemonSet
    description:
      - Issues certificates on each host, labels its Node, and applies the Service `NAME`, the Secret `NAME-client`, and a ConfigMap and DaemonSet named `NAME-anchor`. It never removes a member. See [the guide](../etcd-anchor.md).
    options:
      etcd_anchor_enabled: {type: bool, description: "`deployctl.cluster.site` plays the role only where this is true."}
      etcd_anchor_name: {type: str, description: "The cluster's name, `NAME`. Each cluster on a host needs its own name and ports."}
      etcd_anchor_namespace: {type: str, description: The namespace of the objects and the pods. It is created if missing.}
      etcd_anchor_hosts: {type: list, elements: str, description: "The hosts that are to be members, named like their Nodes."}
      etcd_anchor_client_port: {type: int, description: The port for clients on each host. The Service's port is 2379.}
      etcd_anchor_peer_port: {type: int, description: The port for other members.}
      etcd_anchor_metrics_port: {type: int, description: "The port for `/health` and `/metrics`, on 127.0.0.1."}
      etcd_anchor_service_ip: {type: str, description: "A fixed address for the Service, which the certificates then name."}
      etcd_anchor_settings: {type: dict, description: "More keys for etcd's configuration file, such as `quota-backend-bytes`. etcd ignores keys that it does not know."}
      etcd_anchor_resources: {type: dict, description: The requests and limits of each etcd container.}
      etcd_anchor_tolerations: {type: list, elements: dict, description: The anchors' tolerations.}
      etcd_anchor_image: {type: str, description: "An image with `etcd` and `etcdctl`, 3.4 or later. It needs no shell."}
      etcd_anchor_busybox_image: {type: str, description: "An image with a statically linked `/bin/busybox`, which is the anchor's shell."}
      etcd_anchor_config_dir: {type: str, description: "Where each host keeps the authorities, its certificates and etcd's configuration."}
      etcd_anchor_data_dir: {type: str, description: etcd's data folder.}
      etcd_anchor_snapshot_dir: {type: str, description: Where the snapshot before a removal is saved.}
      etcd_anchor_manifest_dir: {type: str, description: kubelet's folder of static pods.}
      etcd_anchor_certificate_days: {type: int, description: How long a new certificate is valid.}
      etcd_anchor_renewal_days: {type: int, description: A run renews the certificates that have fewer days left.}
      etcd_anchor_extra_names: {type: list, elements: str, description: More DNS names and addresses under which clients reach etcd.}
      etcd_anchor_period: {type: int, description: "Seconds between an anchor's steps, and between its readiness probes."}
      etcd_anchor_join_timeout: {type: int, description: "Seconds after which a new member that has not started is removed, to try again."}
      etcd_anchor_wait_timeout: {type: int, description: Seconds that the role waits for every member to be healthy. 0 skips the wait.}
      dns_domain: {type: str, default: cluster.local, description: "The cluster's DNS domain, for the Service's name in the certificates."}
      cluster_api_host: {type: str, description: "The host that calls the API server. Default: the first live one of `kube_control_plane`, or else of the play."}
      cluster_kubeconfig: {type: raw, description: "A kubeconfig on that host. Default: `KUBECONFIG`, then `~/.kube/config`."}
      k8s_image_pull_policy: {type: str, default: IfNotPresent, choices: [Always, IfNotPresent, Never], description: The pull policy of the pods.}
  remove:
    short_description: Remove one member, after a snapshot
    description:
      - Played by `deployctl.cluster.remove-etcd-member`, with the variables above. It refuses unless the members that stay have a quorum. `cluster_api_host` needs `kubectl`, on `PATH` or in `/usr/local/bin`, and `cluster_kubeconfig` must be a path.
    options:
      node: {type: str, required: true, description: The host whose member is to go.}
      cluster_confirm: {type: bool, default: false, description: Do not ask for confirmation.}
      cluster_remove_force: {type: bool, default: false, description: Remove the member of a host that is off for good.}
