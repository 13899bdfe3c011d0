# The rollout keeps no files. kubeadm puts back what fails to start, and an older etcd may not read what a newer one has written.
- name: Upgrade the control plane with kubeadm
  ansible.builtin.script:
    cmd: upgrade.sh control_plane {{ bootstrap_version | quote }} {{ cluster_ignore_kubeadm_checks | join(',') | quote }}
  vars:
    deployctl_effect: upgrade etcd, the API server, the controller manager and the scheduler with kubeadm
    deployctl_point_of_no_return: "{{ _upgrade_advice }}"

- name: Give kube-vip the kubeconfig that kubeadm has renewed
  ansible.builtin.include_role:
    name: maintenance
    tasks_from: stop_pods
  vars:
    maintenance_pods: ["kube-vip-{{ inventory_hostname }}"]
  when: cluster_vip_provider == 'kube-vip'
