argument_specs:
  main:
    short_description: Hold a virtual IP for workloads with a keepalived DaemonSet
    description:
      - Applies the Secret `keepalived-etc`, the ConfigMap `keepalived-bin`, and a ServiceAccount, Role, RoleBinding and DaemonSet named `keepalived`. The objects and variables are Atmosphere's. A change of configuration restarts the pods one at a time.
      - A DaemonSet that exists keeps its image until the inventory names another. The role refuses the API server's address.
      - If ready nodes match the selector, the role checks their interface first, waits for the pods, and fails unless exactly one node holds the address. It asks the nodes whose names are in the inventory.
    options:
      keepalived_enabled: {type: bool, description: "The role acts unless this is false. Without it, `deployctl.cluster.site` plays the role if `keepalived_vip` is set."}
      keepalived_vip: {type: str, description: "The address, IPv4 or IPv6. Required."}
      keepalived_interface: {type: str, description: The interface for it. Required.}
      keepalived_password: {type: str, description: "Required for IPv4, where the first eight characters count. VRRP for IPv6 has no password."}
      keepalived_vrid: {type: int, description: "The virtual router ID, from 1 to 255 and unique on the network."}
      keepalived_unicast_peers: {type: list, elements: str, description: "The addresses of all the nodes, for networks that drop multicast."}
      keepalived_health_check: {type: str, description: Shell code that the pod runs every two seconds. A node gives up the address while it fails.}
      keepalived_namespace: {type: str, description: The namespace of the objects. It is created if missing.}
      keepalived_node_selector: {type: dict, description: The labels of the nodes that run keepalived.}
      keepalived_tolerations: {type: list, elements: dict, description: The pods' tolerations.}
      keepalived_interface_timeout: {type: int, description: Seconds that a pod waits for the interface to get an address.}
      keepalived_wait_timeout: {type: int, description: Seconds that the role waits for the pods. 0 skips the wait and the check of the holder.}
      keepalived_image_repository: {type: str, description: The registry and path of the image.}
      keepalived_image_tag: {type: str, description: "Its tag. The default is pinned by digest, since its publisher tags no versions."}
      keepalived_image: {type: str, description: "The whole reference. The image needs `keepalived`, `sh` and `ip`."}
      atmosphere_network_backend: {type: str, description: "If set, keepalived starts only after this backend's pod on the same node."}
      keepalived_pod_dependency: {type: dict, description: "The pods to wait for, by backend."}
      keepalived_entrypoint_image: {type: str, description: "A pinned image of kubernetes-entrypoint, which does that waiting."}
      cluster_api_host: {type: str, description: "The host that calls the API server. Default: the first live one of `kube_control_plane`, or else of the play."}
      cluster_kubeconfig: {type: raw, description: "A kubeconfig on that host. Default: `KUBECONFIG`, then `~/.kube/config`."}
      cluster_objects_dir: {type: path, description: "If set, the objects are written to this folder on that host, and no API server is called."}
      k8s_image_pull_policy: {type: str, default: IfNotPresent, choices: [Always, IfNotPresent, Never], description: The pull policy of the pods.}
  api_vip:
    short_description: Hold the API server's address with a static pod
    description:
      - Needs no API server, so it can come before `kubeadm init`. A control plane holds the address only while its own API server listens.
      - A host keeps the image of the manifest that it has, and one that has none gets that of another control plane, until the inventory names one. The role refuses an address that a static pod of kube-vip holds.
    options:
      keepalived_api_vip: {type: str, required: true, description: "The address, IPv4 or IPv6."}
      keepalived_api_interface: {type: str, required: true, description: The interface for it.}
      keepalived_api_vrid: {type: int, description: "The virtual router ID, from 1 to 255 and unique on the network."}
      keepalived_api_port: {type: int, description: The API server's port.}
      keepalived_api_password: {type: str, description: The VRRP password. The first eight characters count.}
      keepalived_api_unicast_peers: {type: list, elements: str, description: "The addresses of all control planes, for networks that drop multicast."}
      keepalived_api_health_check: {type: str, description: Shell code that must succeed for a node to hold the address.}
      keepalived_api_config_dir: {type: path, description: The folder for the configuration.}
      keepalived_api_manifest_dir: {type: path, description: kubelet's manifest folder.}
      keepalived_image: {type: str, description: "The image. It needs `keepalived`, `sh`, `grep` and `ip`."}
