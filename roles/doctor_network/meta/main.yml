galaxy_info:
  author: deployctl
  description: Find what keeps a node's pods and Services from being reached
  license: Apache-2.0
  min_ansible_version: "2.17"
dependencies: []
