doctor_checks:
  - doctor_manifests
  - doctor_mounts
  - doctor_services
  - doctor_vip
  - doctor_certificates
  - doctor_etcd
  - doctor_disk
  - doctor_clock
  - doctor_node
  - doctor_pods
  - doctor_network
  - doctor_dns
doctor_extra_checks: []
doctor_skip: []
doctor_timeout: 60
doctor_restart_timeout: 180
doctor_config_dir: "{{ kube_config_dir | default('/etc/kubernetes') }}"
doctor_manifest_dir: "{{ kube_manifest_dir | default(doctor_config_dir ~ '/manifests') }}"
