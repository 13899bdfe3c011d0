# deployctl run deployctl.cluster.upgrade -i INVENTORY -e kube_version=VERSION
- name: Upgrade Kubernetes
  hosts: kube_control_plane:kube_node
  become: true
  gather_facts: false
  vars:
    deployctl_repeatable: true
  roles:
    - role: upgrade
