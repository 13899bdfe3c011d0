galaxy_info:
  author: deployctl
  description: An etcd cluster of static pods, kept by a DaemonSet
  license: Apache-2.0
  min_ansible_version: "2.17"
dependencies: []
