# deployctl run deployctl.cluster.restore -i INVENTORY -e cluster_backup_file=FILE
- name: Restore the cluster from a backup
  hosts: kube_control_plane:kube_node
  become: true
  gather_facts: false
  vars:
    deployctl_repeatable: true
  roles:
    - role: restore
