etcd_anchor_name: app-etcd
etcd_anchor_namespace: kube-system
etcd_anchor_hosts: "{{ groups.etcd_anchor | default(groups.kube_control_plane) | default(ansible_play_hosts_all) }}"

etcd_anchor_client_port: 12379
etcd_anchor_peer_port: 12380
etcd_anchor_metrics_port: 12381
etcd_anchor_service_ip: ""
etcd_anchor_settings: {}
etcd_anchor_resources:
  requests: {cpu: 100m, memory: 100Mi}
etcd_anchor_tolerations:
  - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
  - {key: node-role.kubernetes.io/master, operator: Exists, effect: NoSchedule}

etcd_anchor_image: quay.io/coreos/etcd:v3.6.14
etcd_anchor_busybox_image: docker.io/library/busybox:1.37.0-musl

etcd_anchor_config_dir: /etc/etcd-anchor/{{ etcd_anchor_name }}
etcd_anchor_data_dir: /var/lib/etcd-anchor/{{ etcd_anchor_name }}
etcd_anchor_snapshot_dir: /var/backups/etcd-anchor/{{ etcd_anchor_name }}
etcd_anchor_manifest_dir: "{{ kube_manifest_dir | default(kube_config_dir | default('/etc/kubernetes') ~ '/manifests') }}"

etcd_anchor_certificate_days: 365
etcd_anchor_renewal_days: 90
etcd_anchor_extra_names: []

etcd_anchor_period: 15
etcd_anchor_join_timeout: 300
etcd_anchor_wait_timeout: 900
