bootstrap_templates: "{{ role_path }}/../../templates/bootstrap"
bootstrap_folder: /var/lib/cluster-bootstrap
bootstrap_version: "{{ kube_version | string | regex_replace('^v', '') }}"
bootstrap_minor: "{{ bootstrap_version.split('.')[:2] | join('.') }}"
bootstrap_bin: "{{ '/usr/bin' if cluster_install == 'packages' else '/usr/local/bin' }}"
bootstrap_environment:
  PATH: /usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
  KUBECONFIG: /etc/kubernetes/admin.conf
  BOOTSTRAP_FOLDER: "{{ bootstrap_folder }}"

bootstrap_control_planes: "{{ groups.kube_control_plane | default([]) }}"
bootstrap_nodes: "{{ (bootstrap_control_planes + groups.kube_node | default([])) | unique }}"
bootstrap_first_host: "{{ bootstrap_nodes | first }}"
bootstrap_is_control_plane: "{{ inventory_hostname in bootstrap_control_planes }}"
bootstrap_is_member: "{{ bootstrap_host.state == 'member' }}"
bootstrap_endpoint: "{{ cluster_vip }}:{{ kube_apiserver_port }}"

# What a running cluster cannot change. Each member keeps the text it joined with.
bootstrap_fixed_settings: "{{ bootstrap_endpoint }} {{ cluster_vip_provider }} {{ kube_pods_subnet }} {{ kube_service_addresses }}"

# What the probe found on each host that it reached, control planes first.
bootstrap_probed: >-
  {{ bootstrap_nodes | map('extract', hostvars) | selectattr('bootstrap_host', 'defined')
     | map(attribute='bootstrap_host') | list }}
bootstrap_members: "{{ bootstrap_probed | selectattr('state', 'eq', 'member') | map(attribute='name') | list }}"
bootstrap_member_control_planes: "{{ bootstrap_control_planes | select('in', bootstrap_members) | list }}"
bootstrap_member_systems: >-
  {{ bootstrap_members | map('extract', hostvars) | selectattr('bootstrap_system', 'defined')
     | map(attribute='bootstrap_system') | list }}

# Asks the leader's own API server, which answers even while the virtual address moves.
bootstrap_leader_url: "https://{{ hostvars[bootstrap_leader].bootstrap_host.address | default(cluster_vip) }}:{{ kube_apiserver_port }}"
bootstrap_kubectl: "kubectl --server={{ bootstrap_leader_url }} --request-timeout=30s"
bootstrap_retry_delay: 2
bootstrap_retries: "{{ cluster_timeout | int // bootstrap_retry_delay }}"

bootstrap_architecture: "{{ {'x86_64': 'amd64', 'aarch64': 'arm64'}.get(bootstrap_host.machine, bootstrap_host.machine) }}"
bootstrap_kubernetes_url: "https://dl.k8s.io/release/v{{ bootstrap_version }}/bin/linux/{{ bootstrap_architecture }}"
bootstrap_runc_url: "https://github.com/opencontainers/runc/releases/download/v{{ cluster_runc_version }}"
bootstrap_containerd_url: "https://github.com/containerd/containerd/releases/download/v{{ cluster_containerd_version }}/\
  containerd-{{ 'static-' if bootstrap_system.needs_static_build else '' }}{{ cluster_containerd_version }}-linux-{{ bootstrap_architecture }}.tar.gz"
bootstrap_cni_url: "https://github.com/containernetworking/plugins/releases/download/v{{ cluster_cni_version }}/\
  cni-plugins-linux-{{ bootstrap_architecture }}-v{{ cluster_cni_version }}.tgz"
bootstrap_official_downloads:
  - {url: "{{ bootstrap_kubernetes_url }}/kubeadm", checksum: "sha256:{{ bootstrap_kubernetes_url }}/kubeadm.sha256", dest: bin/kubeadm}
  - {url: "{{ bootstrap_kubernetes_url }}/kubelet", checksum: "sha256:{{ bootstrap_kubernetes_url }}/kubelet.sha256", dest: bin/kubelet}
  - {url: "{{ bootstrap_kubernetes_url }}/kubectl", checksum: "sha256:{{ bootstrap_kubernetes_url }}/kubectl.sha256", dest: bin/kubectl}
  - {url: "{{ bootstrap_runc_url }}/runc.{{ bootstrap_architecture }}", checksum: "sha256:{{ bootstrap_runc_url }}/runc.sha256sum", dest: bin/runc}
  - {url: "{{ bootstrap_containerd_url }}", checksum: "sha256:{{ bootstrap_containerd_url }}.sha256sum", dest: containerd.tar.gz, unpack: .}
  - {url: "{{ bootstrap_cni_url }}", checksum: "sha256:{{ bootstrap_cni_url }}.sha256", dest: cni.tar.gz, unpack: cni}
bootstrap_downloads: "{{ cluster_downloads if cluster_downloads | length > 0 else bootstrap_official_downloads }}"
bootstrap_download_folder: /var/cache/cluster-bootstrap

bootstrap_uses_bgp: "{{ cluster_vip_provider == 'kube-vip' and kube_vip_bgp_enabled | default(false) | bool }}"

bootstrap_kube_packages: [kubeadm, kubectl, kubelet]
bootstrap_repository: "{{ cluster_package_repository }}/{{ 'rpm' if bootstrap_host.package_manager == 'dnf' else 'deb' }}/"
# Where to look for its key: in the repository itself, then in those of the next minors.
bootstrap_key_url: "{{ bootstrap_repository }}{{ 'repodata/repomd.xml.key' if bootstrap_host.package_manager == 'dnf' else 'Release.key' }}"
bootstrap_keys: >-
  {{ cluster_package_key or bootstrap_key_url }}
  {% for step in range(1, 9) if not cluster_package_key and 'v' ~ bootstrap_minor in bootstrap_key_url %}
  {{ bootstrap_key_url | replace('v' ~ bootstrap_minor, 'v1.' ~ (bootstrap_minor.split('.')[1] | int + step)) }}
  {% endfor %}

# From containerd's RELEASES.md: the first release of each series that is tested with a Kubernetes.
bootstrap_containerd_minimums:
  - {kubernetes: "1.31", containerd: [1.6.34, 1.7.20, 2.0.0]}
  - {kubernetes: "1.32", containerd: [1.6.36, 1.7.24, 2.0.1]}
  - {kubernetes: "1.33", containerd: [1.6.36, 1.7.24, 2.0.4]}
  - {kubernetes: "1.34", containerd: [1.6.39, 1.7.28, 2.0.6, 2.1.3]}
  - {kubernetes: "1.35", containerd: [1.7.28, 2.1.5]}
  - {kubernetes: "1.36", containerd: [2.2.0]}
bootstrap_keeps_containerd_config: "{{ cluster_own_containerd == 'keep' and bootstrap_system.has_own_config }}"

bootstrap_joined_unopened: "{{ bootstrap_system is defined and bootstrap_is_member and not bootstrap_system.firewall_opened }}"
bootstrap_needed_traffic: >-
  TCP {{ kube_apiserver_port ~ ', 2379, 2380 and ' if bootstrap_is_control_plane else '' }}10250
  {{- ' and VRRP' if bootstrap_is_control_plane and cluster_vip_provider == 'keepalived' else '' }} from the other nodes,
  {{ 'TCP 179 with the BGP peers, ' if bootstrap_is_control_plane and bootstrap_uses_bgp else '' -}}
  {{ "the pod network's own ports, " if cluster_pod_network != 'routed' else '' -}}
  and everything from and to {{ kube_pods_subnet }}, forwarded too

# The three documents that kubeadm is given.
bootstrap_kubeadm_base:
  apiVersion: kubeadm.k8s.io/v1beta4
  kind: ClusterConfiguration
  controlPlaneEndpoint: "{{ bootstrap_endpoint }}"
  imageRepository: "{{ kube_image_repo }}"
  apiServer: {certSANs: "{{ ['127.0.0.1', 'localhost'] + supplementary_addresses_in_ssl_keys }}"}
  networking: {podSubnet: "{{ kube_pods_subnet }}", serviceSubnet: "{{ kube_service_addresses }}"}
bootstrap_kubelet_base:
  apiVersion: kubelet.config.k8s.io/v1beta1
  kind: KubeletConfiguration
  cgroupDriver: systemd
  failSwapOn: "{{ not (cluster_allow_swap | bool or hostvars[bootstrap_first_host].cluster_allow_swap | default(false) | bool) }}"
bootstrap_kube_proxy_base:
  apiVersion: kubeproxy.config.k8s.io/v1alpha1
  kind: KubeProxyConfiguration
  mode: "{{ kube_proxy_mode }}"
  ipvs: {strictARP: true}
bootstrap_own_names: "{{ cluster_kubeadm_config.apiServer.certSANs | default(bootstrap_kubeadm_base.apiServer.certSANs) or [] }}"
bootstrap_kubeadm_config: >-
  {{ bootstrap_kubeadm_base
     | combine(cluster_kubeadm_config,
               {'apiServer': {'certSANs': bootstrap_own_names + supplementary_addresses_in_ssl_keys | reject('in', bootstrap_own_names) | list}},
               recursive=true) }}
bootstrap_kube_proxy_config: "{{ bootstrap_kube_proxy_base | combine(cluster_kube_proxy_config, recursive=true) }}"
# A node that joins gets the first control plane's, and keeps them unless it has its own.
bootstrap_kubelet_config: >-
  {{ bootstrap_kubelet_base
     | combine(cluster_kubelet_config or hostvars[bootstrap_first_host].cluster_kubelet_config | default({}), recursive=true) }}
bootstrap_inventory_settings:
  cluster_kubeadm_config: "{{ bootstrap_kubeadm_config | dict2items | rejectattr('key', 'eq', 'kubernetesVersion') | items2dict }}"
  cluster_kubelet_config: "{{ bootstrap_kubelet_config }}"
  cluster_kube_proxy_config: "{{ bootstrap_kube_proxy_config }}"

# By version, because an upgrade makes the node's files anew from the cluster's settings.
bootstrap_record: "{{ bootstrap_folder }}/settings-{{ bootstrap_version }}.json"
bootstrap_vip_manifest: /etc/kubernetes/manifests/{{ 'keepalived-api' if cluster_vip_provider == 'keepalived' else 'kube-vip' }}.yml
bootstrap_rollback_advice: Change the inventory back, and run deployctl.cluster.site.

# What a running cluster's files do not follow, or not without losing its pods, data or credentials.
bootstrap_unchangeable:
  - kube_image_repo
  - cluster_kubeadm_config.(networking|controlPlaneEndpoint|certificatesDir|clusterName|dns|proxy)
  - cluster_kubeadm_config.(encryptionAlgorithm|caCertificateValidityPeriod|etcd.external|etcd.local.dataDir|etcd.local.imageTag)
  - cluster_kubelet_config.(cgroupDriver|cgroupRoot|clusterDomain|clusterDNS|staticPodPath|podLogsDir|containerRuntimeEndpoint)
  - cluster_kubeadm_patches.corednsdeployment
bootstrap_unchangeable_flags:
  apiServer: [advertise-address, etcd-prefix, secure-port, service-cluster-ip-range]
  controllerManager: [cluster-cidr, service-cluster-ip-range]
  etcd.local: [data-dir, force-new-cluster, name, wal-dir]
bootstrap_taint_form: "[^-=:][^=:]*(=[^=:]*)?:(NoSchedule|PreferNoSchedule|NoExecute)$"
# Where a setting comes from another variable.
bootstrap_setting_names:
  cluster_kubeadm_config.imageRepository: kube_image_repo
  cluster_kubeadm_config.apiServer.certSANs: supplementary_addresses_in_ssl_keys
  cluster_kube_proxy_config.mode: kube_proxy_mode
# The phases of kubeadm that make the certificates with these names in them.
bootstrap_certificate_phases:
  supplementary_addresses_in_ssl_keys: apiserver
  cluster_kubeadm_config.etcd.local.serverCertSANs: etcd-server
  cluster_kubeadm_config.etcd.local.peerCertSANs: etcd-peer

# These scripts get settings on standard input, which the script module does not have.
bootstrap_kubeadm_files: [sh, -c, "{{ lookup('ansible.builtin.file', role_path ~ '/files/kubeadm-files.sh') }}", kubeadm-files]
bootstrap_kube_proxy: [sh, -c, "{{ lookup('ansible.builtin.file', role_path ~ '/files/kube-proxy.sh') }}", kube-proxy]

# A new cluster has all its settings from kubeadm, unless nodes have some of their own.
bootstrap_has_settings: >-
  {{ bootstrap_members | length > 0
     or bootstrap_nodes | map('extract', hostvars) | map(attribute='node_labels', default={}) | select | list | length > 0
     or bootstrap_nodes | map('extract', hostvars) | map(attribute='node_taints', default=[]) | select | list | length > 0
     or bootstrap_nodes | map('extract', hostvars) | map(attribute='cluster_kubelet_config', default={}) | unique | list | length > 1
     or bootstrap_nodes | map('extract', hostvars) | map(attribute='cluster_allow_swap', default=false) | unique | list | length > 1 }}

# A part that runs is changed by a rollout. One that does not has nothing to lose, and is written at once.
bootstrap_defers_containerd: "{{ bootstrap_is_member and bootstrap_node.runs_containerd | default(false) }}"
bootstrap_defers_vip: "{{ bootstrap_is_member and bootstrap_is_control_plane and bootstrap_node.has_vip_pod }}"
bootstrap_runtime_programs: [containerd, containerd-shim-runc-v2, runc]
bootstrap_new_programs: "{{ bootstrap_copies.results | default([]) | select('changed') | map(attribute='item') | list }}"
bootstrap_new_runtime_programs: "{{ bootstrap_new_programs | map('basename') | select('in', bootstrap_runtime_programs) | list }}"
bootstrap_new_cni_programs: "{{ bootstrap_new_programs | select('search', '/cni/[^/]+$') | map('basename') | list }}"
