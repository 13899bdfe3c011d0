# A node that a killed run had all but finished is only restarted and uncordoned.
- name: Upgrade the node
  when: _upgrade_node.kubelet_is_due
  block:
    - name: Drain
      ansible.builtin.include_role:
        name: maintenance
        tasks_from: drain

    - name: Upgrade the worker's configuration with kubeadm
      ansible.builtin.script:
        cmd: upgrade.sh worker {{ cluster_ignore_kubeadm_checks | join(',') | quote }}
      vars:
        deployctl_effect: upgrade kubelet's configuration with kubeadm
        deployctl_point_of_no_return: "{{ _upgrade_advice }}"
      when: not bootstrap_is_control_plane

    - name: Install kubelet and kubectl
      ansible.builtin.include_tasks: install.yml
      vars:
        _upgrade_programs: [kubelet, kubectl]

    - name: Read the package's unit
      ansible.builtin.systemd_service:
        daemon_reload: true
      when: cluster_install == 'packages'
