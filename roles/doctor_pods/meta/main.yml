galaxy_info:
  author: deployctl
  description: Find pods of the cluster's own parts that are not ready
  license: Apache-2.0
  min_ansible_version: "2.17"
dependencies: []
