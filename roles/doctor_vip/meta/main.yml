galaxy_info:
  author: deployctl
  description: Count the holders of each virtual address
  license: Apache-2.0
  min_ansible_version: "2.17"
dependencies: []
