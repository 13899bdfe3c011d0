# deployctl run deployctl.cluster.remove-node -i INVENTORY -e node=HOST
- name: Remove a host from the cluster
  hosts: kube_control_plane:kube_node
  become: true
  gather_facts: false
  tasks:
    - name: Remove
      ansible.builtin.import_role:
        name: bootstrap
        tasks_from: remove_node
