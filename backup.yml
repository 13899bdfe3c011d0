# deployctl run deployctl.cluster.backup -i INVENTORY -e cluster_backup_file=FILE
- name: Back up the cluster
  hosts: kube_control_plane
  become: true
  gather_facts: false
  vars:
    deployctl_repeatable: true
  roles:
    - role: backup
