argument_specs:
  main:
    short_description: Build a highly available kubeadm cluster from bare hosts, or join new hosts to it
    description:
      - Play it on the groups C(kube_control_plane) and C(kube_node) together, as root.
      - Nodes take their inventory names. A control plane that is also in C(kube_node) runs workloads.
    options:
      cluster_bootstrap:
        type: bool
        default: false
        description: C(deployctl.cluster.site) plays the role only where this is true.
      cluster_vip: &vip
        type: str
        required: true
        description: A free IPv4 address in the control planes' subnet, on which the API answers.
      cluster_vip_provider:
        type: str
        default: kube-vip
        choices: [kube-vip, keepalived]
        description: The static pod that holds the address. The variables of the role of that name apply.
      cluster_interface:
        type: str
        default: ""
        description: The node's interface. If empty, the one in the subnet of C(cluster_vip), else that of the default route.
      cluster_address:
        type: str
        description: The node's IPv4 address. The default is C(ip), else the first address of its interface.
      cluster_kubeconfig_dest:
        type: str
        description: Where on the controller the administrator's kubeconfig goes. The default is C(~/.kube/cluster-VIP.conf).
      cluster_timeout: &timeout
        type: int
        default: 300
        description: Seconds to wait for each step of the cluster.
      kube_version:
        type: str
        description:
          - The Kubernetes version, 1.31 or later. Only C(deployctl.cluster.upgrade) changes it.
          - The default is the running cluster's, else that of the offline folder or of C(cluster_downloads), else the one shown.
      kube_image_repo:
        type: str
        default: registry.k8s.io
        description: Where the control plane's images come from.
      kube_apiserver_port:
        type: int
        default: 6443
        description: The API's port.
      kube_pods_subnet:
        type: str
        default: 10.233.64.0/18
        description: The pods' addresses. Each node gets a /24 of them.
      kube_service_addresses:
        type: str
        default: 10.233.0.0/18
        description: The Services' addresses.
      kube_proxy_mode:
        type: str
        default: iptables
        choices: [iptables, ipvs, nftables]
        description: How kube-proxy forwards.
      supplementary_addresses_in_ssl_keys:
        type: list
        elements: str
        default: []
        description: Further names and addresses for the API's certificate.
      cluster_pod_network:
        type: str
        default: routed
        choices: [routed, manifest, none]
        description:
          - C(routed) is a bridge on each node with routes to the others, for nodes on one segment. It has no NetworkPolicy.
          - C(manifest) applies C(cluster_pod_network_manifest). With C(none), nodes stay NotReady until you install one.
      cluster_pod_network_manifest:
        type: str
        default: ""
        description: A file of Kubernetes objects on the controller.
      cluster_allow_swap:
        type: bool
        default: false
        description: Run kubelet on hosts that have swap turned on.
      cluster_allow_even_control_planes:
        type: bool
        default: false
        description: Accept an even number of control planes.
      cluster_allow_selinux:
        type: bool
        default: false
        description: Join hosts that enforce SELinux, which needs a policy that you provide.
      cluster_allow_untested_containerd:
        type: bool
        default: false
        description: Accept, without a warning, a containerd older than its project recommends for C(kube_version).
      cluster_max_clock_skew:
        type: int
        default: 5
        description: Seconds by which a host's clock may differ from the others'.
      cluster_min_disk_gib:
        type: int
        default: 10
        description: Free space that a new node needs under /var/lib.
      cluster_firewall:
        type: str
        choices: [open, keep]
        description:
          - C(open) lets the nodes, the pods and the API's clients through firewalld or ufw, and refuses any other firewall.
          - C(keep) leaves the firewall to you, and is the default for a member whose firewall this role never opened.
      cluster_firewall_api_sources:
        type: list
        elements: str
        default: [0.0.0.0/0]
        description: The IPv4 networks, besides the nodes and pods, to which the API's port is opened.
      cluster_install:
        type: str
        default: packages
        choices: [packages, download, offline]
        description: Where containerd, kubelet, kubeadm, kubectl and the CNI plugins come from.
      cluster_package_repository:
        type: str
        description: The URL that has C(deb/) and C(rpm/) below it. The default is the Kubernetes project's, for C(kube_version).
      cluster_package_key:
        type: str
        default: ""
        description: The URL of the repository's key. If empty, its own, or once that has expired, that of a later minor's repository.
      cluster_containerd_package:
        type: str
        description: The package of containerd, from a repository that the host already has. The default is the installed one, if any.
      cluster_offline_folder:
        type: str
        default: ""
        description: For C(offline), a folder with programs in C(bin/), CNI plugins in C(cni/) and image archives in C(images/).
      cluster_offline_remote:
        type: bool
        default: false
        description: The offline folder is on the hosts, not on the controller.
      cluster_containerd_version:
        type: str
        description: The release that C(download) takes. A running cluster keeps its own unless this is set.
      cluster_runc_version:
        type: str
        description: The release that C(download) takes. A running cluster keeps its own unless this is set.
      cluster_cni_version:
        type: str
        description: The release of the CNI plugins that C(download) takes. A running cluster keeps its own unless this is set.
      cluster_pause_version:
        type: str
        description: The tag of the image C(pause) in C(kube_image_repo). A running cluster keeps its own unless this is set.
      cluster_downloads:
        type: list
        elements: dict
        default: []
        description: What C(download) fetches instead of the official releases. Together they must make up an offline folder.
        options:
          url: {type: str, required: true, description: Where the file is.}
          checksum: {type: str, required: true, description: "C(sha256:) and the digest, or the URL of a file that holds it."}
          dest: {type: str, required: true, description: "Its path in the folder, such as C(bin/kubeadm)."}
          unpack: {type: str, description: "For an archive, the subfolder to unpack it into."}
      cluster_own_containerd:
        type: str
        default: refuse
        choices: [refuse, keep, replace]
        description:
          - What to do if containerd's C(config.toml) has settings that are neither its package's nor this role's.
          - C(replace) leaves a backup, and also lets C(download) and C(offline) replace the containerd of a running Docker.
      cluster_containerd_cri_settings:
        type: dict
        default: {}
        description: Further keys for the CRI table of containerd's configuration, with text, number, boolean or list values.
      cluster_kubeadm_config:
        type: dict
        default: {}
        description: Merged into kubeadm's ClusterConfiguration.
      cluster_kubelet_config:
        type: dict
        default: {}
        description: Merged into the KubeletConfiguration. A node for which it is empty gets the first control plane's.
      cluster_kube_proxy_config:
        type: dict
        default: {}
        description: Merged into the KubeProxyConfiguration.
      cluster_kubeadm_patches:
        type: dict
        default: {}
        description: Strategic merge patches by kubeadm's target, such as C(etcd).
      node_labels:
        type: dict
        default: {}
        description: The Node's labels. One that leaves the inventory is removed, and those that others have set stay.
      node_taints:
        type: list
        elements: str
        default: []
        description: The Node's taints, each as C(KEY=VALUE:EFFECT) or C(KEY:EFFECT), kept like its labels.
      cluster_ignore_kubeadm_checks:
        type: list
        elements: str
        default: []
        description: Names of kubeadm's own preflight checks whose failure is only a warning.

  remove_node:
    short_description: Drain a host, take it and its etcd member out of the cluster, and wipe it
    options:
      node:
        type: str
        required: true
        description: The host's inventory name.
      cluster_vip: *vip
      cluster_timeout: *timeout
      cluster_confirm: &confirm
        type: bool
        default: false
        description: Do not ask.
      cluster_remove_force:
        type: bool
        default: false
        description: Also remove a host that cannot be reached, and evict pods that no controller would replace.

  reset:
    short_description: Wipe Kubernetes and its etcd data from hosts
    description: Programs, images and local volumes stay.
    options:
      cluster_vip: *vip
      cluster_confirm: *confirm
