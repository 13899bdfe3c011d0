galaxy_info:
  author: deployctl
  description: Check the host's API server and its Node
  license: Apache-2.0
  min_ansible_version: "2.17"
dependencies: []
