galaxy_info:
  author: deployctl
  description: Find certificates that expire
  license: Apache-2.0
  min_ansible_version: "2.17"
dependencies: []
