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
bootstrap_leader_url: "https://{{ hostvars[bootstrap_leader].bootstrap_host.address }}:{{ kube_apiserver_port }}"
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
