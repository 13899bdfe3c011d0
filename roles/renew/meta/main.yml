galaxy_info:
  author: deployctl
  description: Renews certificates and kubeconfigs
  license: Apache-2.0
  min_ansible_version: "2.17"
dependencies: []
