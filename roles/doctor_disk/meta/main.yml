galaxy_info:
  author: deployctl
  description: Find file systems that are nearly full
  license: Apache-2.0
  min_ansible_version: "2.17"
dependencies: []
