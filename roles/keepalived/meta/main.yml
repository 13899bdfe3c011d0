galaxy_info:
  author: deployctl
  description: A virtual IP held by keepalived
  license: Apache-2.0
  min_ansible_version: "2.17"
dependencies: []
