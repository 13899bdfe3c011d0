galaxy_info:
  author: deployctl
  description: Check containerd and kubelet
  license: Apache-2.0
  min_ansible_version: "2.17"
dependencies: []
