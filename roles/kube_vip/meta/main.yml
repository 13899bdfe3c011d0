galaxy_info:
  author: deployctl
  description: kube-vip as a static pod
  license: Apache-2.0
  min_ansible_version: "2.17"
dependencies: []
