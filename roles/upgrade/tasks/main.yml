- name: Find the members
  ansible.builtin.import_role:
    name: maintenance
  any_errors_fatal: true

- name: Upgrade the cluster
  environment: "{{ bootstrap_environment }}"
  block:
    - name: Prepare
      any_errors_fatal: true
      block:
        - name: Check the cluster and the new version
          ansible.builtin.import_tasks: check.yml

        - name: Confirm
          ansible.builtin.import_role:
            name: bootstrap
            tasks_from: confirm
          vars:
            bootstrap_question: "This drains {{ _upgrade_due | join(', ') }} in turn and upgrades them to Kubernetes {{ bootstrap_version }}."
          when: _upgrade_due | length > 0 and not cluster_confirm | bool and not ansible_check_mode

        # Only before the first control plane, so that a second run does not replace it with one of a half upgraded cluster.
        - name: Back up
          ansible.builtin.include_role:
            name: backup
            tasks_from: save
          when:
            - _upgrade_control_planes_due | length > 0 and bootstrap_version not in _upgrade_cluster.servers.values()
            - _upgrade_nodes | selectattr('has_begun') | list | length == 0

        - name: Bring kubeadm and the images to the nodes
          ansible.builtin.include_tasks: stage.yml
          when: _upgrade_node.is_due and (deployctl_planning is defined or not ansible_check_mode)

    # All of them first, since no kubelet may be newer than an API server.
    - name: Upgrade the control planes
      ansible.builtin.include_role:
        name: rollout
      vars:
        rollout_name: upgrade-control-plane
        rollout_needed: "{{ _upgrade_node.control_plane_is_due }}"
        rollout_change: the control plane of Kubernetes {{ bootstrap_version }}
        rollout_role: upgrade
        rollout_work: control_plane
        rollout_first: control_plane

    - name: Upgrade the kubelets
      ansible.builtin.include_role:
        name: rollout
      vars:
        rollout_name: upgrade-kubelet
        rollout_needed: "{{ _upgrade_node.kubelet_is_due }}"
        rollout_change: kubelet {{ bootstrap_version }}
        rollout_role: upgrade
        rollout_work: kubelet
        rollout_finish: uncordon
        rollout_undo: uncordon
        rollout_files: "{{ _upgrade_kubelet_files }}"
        rollout_services: [kubelet]
        rollout_first: control_plane

    - name: Fetch the kubeconfig, which kubeadm has renewed
      ansible.builtin.include_role:
        name: bootstrap
        tasks_from: kubeconfig
