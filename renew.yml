# deployctl run deployctl.cluster.renew -i INVENTORY
- name: Renew the cluster's certificates
  hosts: kube_control_plane:kube_node
  become: true
  gather_facts: false
  vars:
    deployctl_repeatable: true
  roles:
    - role: renew
