galaxy_info:
  author: deployctl
  description: Prove that pods reach each other across nodes, a Service and the cluster's DNS
  license: Apache-2.0
  min_ansible_version: "2.17"
dependencies: []
