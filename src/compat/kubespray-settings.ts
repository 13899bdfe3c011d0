/** Settings of Kubespray that have no effect on the bundled playbooks. */
export interface KubespraySettings {
  readonly names: RegExp;
  /** The variable of ours that does the same job. */
  readonly instead?: string;
  /** Said in place of a variable. */
  readonly note?: string;
}

function settings(names: string, instead?: string): KubespraySettings {
  return { names: new RegExp(`^(${names})$`), instead };
}

/** Other roles read these, or they are common names, so they mislead only where the bootstrap builds the cluster. */
export const NOT_READ_BY_BOOTSTRAP: readonly KubespraySettings[] = [
  settings('cluster_name|dns_domain|kube_proxy_remove', 'cluster_kubeadm_config'),
  { ...settings('kube_proxy_strict_arp', 'cluster_kube_proxy_config'), note: 'strictARP is on by default.' },
  { ...settings('kube_override_hostname'), note: 'Nodes take their inventory names.' },
  { ...settings('kube_config_dir|kube_manifest_dir'), note: 'It uses /etc/kubernetes.' },
];

/** The first row that matches counts. A name that one of our roles describes is never looked up here. */
export const NOT_READ: readonly KubespraySettings[] = [
  settings('kube_network_plugin', 'cluster_pod_network'),
  settings('(calico|cilium|flannel|weave|macvlan|custom_cni|kube_ovn|kube_router)_.+', 'cluster_pod_network_manifest'),
  { ...settings('container_manager|(crio|kata_containers|gvisor)_.+'), note: 'The runtime is always containerd.' },
  settings('loadbalancer_apiserver(_.+)?', 'cluster_vip'),
  settings('access_ip', 'cluster_address'),
  settings('containerd_version', 'cluster_containerd_version'),
  settings('containerd_package', 'cluster_containerd_package'),
  settings('runc_version', 'cluster_runc_version'),
  settings('cni_version', 'cluster_cni_version'),
  settings('(kubeadm|kubelet|kubectl|containerd|runc|cni)_download_url', 'cluster_downloads'),
  settings('containerd_.+', 'cluster_containerd_cri_settings'),
  settings('kubeconfig_localhost(_.+)?', 'cluster_kubeconfig_dest'),
  settings('kubeadm_patches', 'cluster_kubeadm_patches'),
  settings('kubeadm_ignore_preflight_errors', 'cluster_ignore_kubeadm_checks'),
  settings('kubeadm_(init|join)_timeout', 'cluster_timeout'),
  settings('kubeadm_image_repo|kube_proxy_image_repo|pod_infra_image_repo', 'kube_image_repo'),
  settings('kubelet_fail_swap_on', 'cluster_allow_swap'),
  settings('kubelet_.+|eviction_hard|(kube|system)_(\\w+_)?reserved(_.+)?', 'cluster_kubelet_config'),
  settings('kube_read_only_port|kube_resolv_conf', 'cluster_kubelet_config'),
  settings('kube_proxy_.+', 'cluster_kube_proxy_config'),
  settings('kubeadm_.+|kubernetes_audit(_.+)?|kube_(feature_gates|network_node_prefix)', 'cluster_kubeadm_config'),
  settings('kube_(api|apiserver|controller|scheduler|kubeadm|oidc|webhook|pod_security)_.+', 'cluster_kubeadm_config'),
  settings('kube_(encrypt|encryption|asymmetric_encryption|cert_validity|ca_cert)_.+', 'cluster_kubeadm_config'),
  settings('etcd_(version|data_dir|image_.+|election_timeout|heartbeat_interval|quota_.+)', 'cluster_kubeadm_config'),
  { ...settings('ipv6_stack|enable_dual_stack_networks|kube_\\w+_ipv6'), note: 'The bootstrap builds IPv4 clusters.' },
  settings('kube_(network_plugin_multus|owner|log_level|profiling|external_ca_mode|(cert|token|script|etcd)_.+)'),
  settings('etcd_(deployment_type|events_.+)|auto_renew_certificates(_.+)?|remove_anonymous_access'),
  settings('dns_mode|resolvconf_mode|upstream_dns_servers|(enable_)?(nodelocaldns|coredns)(_.+)?'),
  settings('(helm|metrics_server|metallb|cert_manager|ingress_nginx|ingress_alb|gateway_api|argocd|dashboard)_enabled'),
  settings('local_path_provisioner_.+|local_volume_provisioner_(nodelabels|tolerations)'),
];
