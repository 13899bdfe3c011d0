bootstrap_templates: "{{ role_path }}/../../templates/bootstrap"
bootstrap_folder: /var/lib/cluster-bootstrap
bootstrap_version: "{{ kube_version | string | regex_replace('^v', '') }}"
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

# Asks the leader's own API server, which answers even while the virtual address moves.
bootstrap_leader_url: "https://{{ hostvars[bootstrap_leader].bootstrap_host.address }}:{{ kube_apiserver_port }}"
bootstrap_kubectl: "kubectl --server={{ bootstrap_leader_url }} --request-timeout=30s"
bootstrap_retry_delay: 2
bootstrap_retries: "{{ cluster_timeout | int // bootstrap_retry_delay }}"

bootstrap_architecture: "{{ {'x86_64': 'amd64', 'aarch64': 'arm64'}.get(bootstrap_host.machine, bootstrap_host.machine) }}"
bootstrap_kubernetes_url: "https://dl.k8s.io/release/v{{ bootstrap_version }}/bin/linux/{{ bootstrap_architecture }}"
bootstrap_runc_url: "https://github.com/opencontainers/runc/releases/download/v{{ cluster_runc_version }}"
bootstrap_containerd_url: "https://github.com/containerd/containerd/releases/download/v{{ cluster_containerd_version }}/\
  containerd-{{ cluster_containerd_version }}-linux-{{ bootstrap_architecture }}.tar.gz"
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
