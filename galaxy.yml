namespace: deployctl
name: cluster
version: 0.1.0
readme: README.md
authors: [The deployctl authors]
description: Roles and playbooks that build and keep a Kubernetes cluster on your own machines
license: [Apache-2.0]
tags: [kubernetes, infrastructure]
dependencies:
  ansible.posix: ">=1.5.0"
  community.general: ">=8.0.0"
  kubernetes.core: ">=3.0.0"
build_ignore:
  - .*
  - "*.json"
  - "*.ts"
  - dist
  - output
  - node_modules
  - src
  - test
