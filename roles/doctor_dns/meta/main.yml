galaxy_info:
  author: deployctl
  description: Find a cluster DNS that does not answer a node
  license: Apache-2.0
  min_ansible_version: "2.17"
dependencies: []
