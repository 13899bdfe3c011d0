galaxy_info:
  author: deployctl
  description: Rebuilds the control planes from a backup
  license: Apache-2.0
  min_ansible_version: "2.17"
dependencies: []
