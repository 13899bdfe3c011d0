galaxy_info:
  author: deployctl
  description: What the playbooks for a running cluster share
  license: Apache-2.0
  min_ansible_version: "2.17"
dependencies: []
