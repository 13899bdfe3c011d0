# Described in meta/argument_specs.yml. Names without the prefix `cluster_` are Kubespray's.
cluster_vip_provider: kube-vip
cluster_interface: ""
cluster_address: "{{ ip | default('') }}"
cluster_kubeconfig_dest: "~/.kube/cluster-{{ cluster_vip }}.conf"
cluster_timeout: 300

# `bootstrap_kept` has the versions of a running cluster, which only the inventory overrides.
kube_version: "{{ bootstrap_kept.kubernetes | default('1.36.4') }}"
kube_image_repo: registry.k8s.io
kube_apiserver_port: 6443
kube_pods_subnet: 10.233.64.0/18
kube_service_addresses: 10.233.0.0/18
kube_proxy_mode: iptables
supplementary_addresses_in_ssl_keys: []

cluster_pod_network: routed
cluster_pod_network_manifest: ""

cluster_allow_swap: false
cluster_allow_even_control_planes: false
cluster_allow_selinux: false
cluster_allow_untested_containerd: false
cluster_max_clock_skew: 5
cluster_min_disk_gib: 10

cluster_firewall: "{{ 'keep' if bootstrap_joined_unopened else 'open' }}"
cluster_firewall_api_sources: [0.0.0.0/0]

cluster_install: packages
cluster_package_repository: "https://pkgs.k8s.io/core:/stable:/v{{ bootstrap_version.split('.')[:2] | join('.') }}"
cluster_package_key: ""
cluster_containerd_package: "{{ bootstrap_system.containerd_package | default('containerd', true) }}"
cluster_offline_folder: ""
cluster_offline_remote: false
cluster_containerd_version: "{{ bootstrap_kept.containerd | default('2.3.4') }}"
cluster_runc_version: "{{ bootstrap_kept.runc | default('1.5.1') }}"
cluster_cni_version: "{{ bootstrap_kept.cni | default('1.9.1') }}"
cluster_pause_version: "{{ bootstrap_kept.pause | default('3.10.2' if bootstrap_minor is version('1.36', '>=') else '3.10.1') }}"
cluster_downloads: []

cluster_own_containerd: refuse
cluster_containerd_cri_settings: {}
cluster_kubeadm_config: {}
cluster_kubelet_config: {}
cluster_kube_proxy_config: {}
cluster_kubeadm_patches: {}
cluster_ignore_kubeadm_checks: []
node_labels: {}
node_taints: []

cluster_confirm: false
cluster_remove_force: false
