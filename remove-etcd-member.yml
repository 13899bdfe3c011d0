# deployctl run deployctl.cluster.remove-etcd-member -i INVENTORY -e node=HOST
- name: Remove a member from the anchored etcd cluster
  hosts: kube_control_plane:kube_node
  become: true
  gather_facts: false
  tasks:
    - name: Remove
      ansible.builtin.import_role:
        name: etcd_anchor
        tasks_from: remove
