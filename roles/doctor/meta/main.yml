galaxy_info:
  author: deployctl
  description: Play the checks of `deployctl doctor` and the fixes of `deployctl repair`
  license: Apache-2.0
  min_ansible_version: "2.17"
dependencies: []
