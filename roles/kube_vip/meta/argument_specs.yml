argument_specs:
  main:
    short_description: Run kube-vip as a static pod on the control planes
    description:
      - Writes `kube-vip.yml` to kubelet's manifest folder, after checking that kube-vip would start with these settings. The variables are Kubespray's.
      - On the first control plane the pod uses `super-admin.conf` until kubeadm has run. Play the role again afterwards, and it goes back to `admin.conf`.
      - A host keeps the version and the lease timings of the manifest that it has, and one that has none gets those of another control plane. If no manifest is left, the version is that of the host's one image of kube-vip in containerd. To change them, name them in the inventory; `doctor` reports an edit of these values only then.
      - The role refuses an address that the inventory gives to keepalived too, or that a static pod of keepalived holds.
      - With a BGP password or a peer list, the task that writes the manifest hides its output.
    options:
      kube_vip_enabled: {type: bool, description: "`deployctl.cluster.site` plays the role only where this is true. Played directly, the role acts unless it is false."}
      kube_vip_address: {type: str, description: "The virtual IP, IPv4 or IPv6, or a DNS name. Required for the control plane."}
      kube_vip_cidr: {type: str, description: "The address's prefix length. It becomes `vip_cidr` before kube-vip 0.9.0 and `vip_subnet` from then on."}
      kube_vip_interface: {type: str, description: "The interface for the address. If empty, that of the default route."}
      kube_vip_services_interface: {type: str, description: "The interface for Services' addresses, if it differs."}
      kube_vip_dns_mode: {type: str, description: "Which addresses of a DNS name are used: `first`, `ipv4`, `ipv6` or `dual`."}
      kube_vip_ddns_enabled: {type: bool, description: Get the address from DHCP under its DNS name.}
      kube_vip_node_name: {type: str, description: The host's name as a Node.}
      kube_vip_controlplane_enabled: {type: bool, description: Announce the address for the API server.}
      kube_vip_cp_detect: {type: bool, description: Let kube-vip find a working address of the local API server.}
      kube_vip_services_enabled: {type: bool, description: Announce the addresses of LoadBalancer Services.}
      kube_vip_enableServicesElection: {type: bool, description: Elect a holder for each Service separately.}
      kube_vip_svc_leasename: {type: str, description: The Lease for Services.}
      kube_vip_enable_node_labeling: {type: bool, description: Label the Node that holds the address.}
      kube_vip_lb_enable: {type: bool, description: Spread API connections over the control planes with IPVS.}
      kube_vip_lb_fwdmethod:
        type: str
        choices: [local, masquerade, tunnel, directroute, bypass]
        description: How IPVS forwards. `masquerade` makes the pod privileged and picks the image with iptables.
      kube_vip_arp_enabled: {type: bool, description: "Announce by ARP, or by NDP for IPv6. Exactly one of ARP and BGP must be on."}
      kube_vip_leader_election_enabled: {type: bool, description: Let only the holder of a Lease announce the address.}
      kube_vip_leasename: {type: str, description: The Lease for the control plane.}
      kube_vip_leaseduration: {type: int, description: "Seconds until a silent holder loses the Lease, which is most of a fail-over's time. Keep it above one retry period and two deadlines, or two nodes can hold the address at once."}
      kube_vip_renewdeadline: {type: int, description: Seconds that the holder has to renew the Lease. A longer stall of etcd takes the address away.}
      kube_vip_retryperiod: {type: int, description: Seconds between attempts to get or renew it.}
      kube_vip_bgp_enabled: {type: bool, description: Announce by BGP.}
      kube_vip_bgp_routerid: {type: str, description: The host's router ID. Required for BGP.}
      kube_vip_local_as: {type: int, description: The host's AS number.}
      kube_vip_bgp_peeraddress: {type: str, description: The address of a single peer.}
      kube_vip_bgp_peeras: {type: int, description: That peer's AS number.}
      kube_vip_bgp_peerpass: {type: str, description: That peer's password.}
      kube_vip_bgppeers: {type: list, elements: str, description: "Peers, each as `address:AS:password:multihop`."}
      kube_vip_bgp_sourceip: {type: str, description: The source address of BGP sessions.}
      kube_vip_bgp_sourceif: {type: str, description: "Their source interface, in place of a source address."}
      kube_vip_bgp_health_check:
        type: bool
        description: >-
          Withdraw the route while the node's API server is not ready. Needs kube-vip 1.2.0. It is on where the bootstrap starts BGP,
          and a cluster that runs BGP without it stays so.
      kube_vip_metrics_enabled: {type: bool, description: "Serve Prometheus metrics. If off, the port stays closed."}
      kube_vip_metrics_port: {type: int, description: The port for metrics.}
      kube_vip_version: {type: str, description: "kube-vip's version, 0.8.0 or later."}
      kube_vip_image_repo: {type: str, description: The image without its tag.}
      kube_vip_image_tag: {type: str, description: The image's tag. A version in it wins over `kube_vip_version`.}
      kube_vip_admin_conf: {type: str, description: "The name of the pod's kubeconfig in `kube_vip_config_dir`. If empty, the role chooses."}
      kube_vip_config_dir: {type: path, description: kubeadm's folder.}
      kube_vip_manifest_dir: {type: path, description: kubelet's manifest folder.}
      kube_config_dir: {type: path, default: /etc/kubernetes, description: "kubeadm's folder, for all roles."}
      kube_manifest_dir: {type: path, description: "kubelet's manifest folder, for all roles."}
      kube_override_hostname: {type: str, description: "The host's name as a Node, for this role and `local_volumes`."}
      kube_apiserver_port: {type: int, default: 6443, description: The API server's port.}
      k8s_image_pull_policy: {type: str, default: IfNotPresent, choices: [Always, IfNotPresent, Never], description: The pod's pull policy.}
      kube_proxy_mode: {type: str, description: "kube-proxy's mode. With `ipvs`, ARP is refused unless one of the next two is true."}
      kube_proxy_strict_arp: {type: bool, description: Whether kube-proxy has `strictARP`.}
      kube_proxy_remove: {type: bool, description: Whether the cluster runs without kube-proxy.}
