galaxy_info:
  author: deployctl
  description: Upgrades Kubernetes with kubeadm
  license: Apache-2.0
  min_ansible_version: "2.17"
dependencies: []
