galaxy_info:
  author: deployctl
  description: Check and restore static manifests
  license: Apache-2.0
  min_ansible_version: "2.17"
dependencies: []
