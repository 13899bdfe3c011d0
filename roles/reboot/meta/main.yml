galaxy_info:
  author: deployctl
  description: Drains and reboots one node after another
  license: Apache-2.0
  min_ansible_version: "2.17"
dependencies: []
