galaxy_info:
  author: deployctl
  description: Bind mounts published as local PersistentVolumes
  license: Apache-2.0
  min_ansible_version: "2.17"
dependencies: []
