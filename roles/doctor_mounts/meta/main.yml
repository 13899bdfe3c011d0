galaxy_info:
  author: deployctl
  description: Compare fstab with the mounts
  license: Apache-2.0
  min_ansible_version: "2.17"
dependencies: []
