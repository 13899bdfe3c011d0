galaxy_info:
  author: deployctl
  description: Changes a running cluster node by node, and puts back a change that fails
  license: Apache-2.0
  min_ansible_version: "2.17"
dependencies: []
