# Each lab has its own addresses and keys, and names them in the environment.
ansible_ssh_common_args: "-F {{ lookup('env', 'LAB_SSH_CONFIG') }}"

cluster_bootstrap: true
cluster_vip: "{{ lookup('env', 'LAB_API_VIP') }}"
cluster_vip_provider: keepalived
cluster_kubeconfig_dest: "{{ lookup('env', 'LAB') }}/admin.conf"
cluster_install: offline
cluster_offline_folder: /share/offline
cluster_offline_remote: true
cluster_min_disk_gib: 2

kube_image_repo: localhost/lab
kube_proxy_mode: nftables
keepalived_image: localhost/lab/keepalived:1

# The rest fits Kubernetes to hosts that share a kernel, a disk and too few cores.
cluster_containerd_cri_settings:
  restrict_oom_score_adj: true
  disable_apparmor: true
  disable_hugetlb_controller: true
cluster_ignore_kubeadm_checks: [SystemVerification]
cluster_kube_proxy_config:
  conntrack: {maxPerCore: 0}
cluster_kubelet_config:
  imageGCHighThresholdPercent: 100
  evictionHard: {nodefs.available: 0%, imagefs.available: 0%}
  crashLoopBackOff: {maxContainerRestartPeriod: 10s}
  featureGates: {KubeletCrashLoopBackOffMax: true}
lab_patient_election:
  - {name: leader-elect-lease-duration, value: 40s}
  - {name: leader-elect-renew-deadline, value: 35s}
cluster_kubeadm_config:
  encryptionAlgorithm: ECDSA-P256
  dns: {imageTag: v1.8.4}
  controllerManager: {extraArgs: "{{ lab_patient_election }}"}
  scheduler: {extraArgs: "{{ lab_patient_election }}"}
  etcd:
    local:
      imageTag: 3.4.16-0
      extraArgs:
        - {name: pre-vote, value: "true"}
        - {name: heartbeat-interval, value: "200"}
        - {name: election-timeout, value: "2000"}

# etcd 3.4 has no /livez or /readyz. It must not be restarted for having lost quorum, so liveness asks for metrics.
cluster_kubeadm_patches:
  etcd:
    spec:
      containers:
        - name: etcd
          livenessProbe: {httpGet: {path: /metrics}}
          readinessProbe: {httpGet: {path: /health}}
          startupProbe: {httpGet: {path: /health}}
