# deployctl run deployctl.cluster.reset -i INVENTORY
- name: Wipe Kubernetes from the hosts
  hosts: kube_control_plane:kube_node
  become: true
  gather_facts: false
  tasks:
    - name: Reset
      ansible.builtin.import_role:
        name: bootstrap
        tasks_from: reset
