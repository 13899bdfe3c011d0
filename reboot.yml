# deployctl run deployctl.cluster.reboot -i INVENTORY
- name: Reboot the nodes
  hosts: kube_control_plane:kube_node
  become: true
  gather_facts: false
  vars:
    deployctl_repeatable: true
  roles:
    - role: reboot
