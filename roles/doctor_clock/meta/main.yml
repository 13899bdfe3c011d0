galaxy_info:
  author: deployctl
  description: Compare the host's clock with the controller's
  license: Apache-2.0
  min_ansible_version: "2.17"
dependencies: []
