galaxy_info:
  author: deployctl
  description: Saves etcd, the certificate authorities and the configuration
  license: Apache-2.0
  min_ansible_version: "2.17"
dependencies: []
