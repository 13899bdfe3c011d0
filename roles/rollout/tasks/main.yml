- name: Roll out
  environment: "{{ _rollout_environment }}"
  block:
    - name: Prepare
      any_errors_fatal: true
      block:
        - name: Put the nodes in order
          ansible.builtin.import_tasks: order.yml

        - name: Check beforehand
          ansible.builtin.include_tasks: check.yml
          when: _rollout_node.is_due

        - name: Say what is to come
          ansible.builtin.import_tasks: announce.yml

    # Every host includes every batch, which keeps them in step.
    - name: Take the batches in turn
      ansible.builtin.include_tasks: batch.yml
      loop: "{{ rollout_order }}"
      loop_control:
        loop_var: rollout_batch
      when: deployctl_planning is defined or not ansible_check_mode

    - name: Drop the address's previous files
      ansible.builtin.script:
        cmd: files.sh forget
      changed_when: false
      when: _rollout_node.is_control_plane and _rollout_nodes | selectattr('changes_address') | list | length > 0
