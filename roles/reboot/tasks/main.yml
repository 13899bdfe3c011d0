- name: Find the members
  ansible.builtin.import_role:
    name: maintenance

- name: Reboot the nodes
  environment: "{{ bootstrap_environment }}"
  block:
    - name: See what an unfinished run has done
      ansible.builtin.script:
        cmd: record.sh look
      register: _reboot_record
      changed_when: false
      check_mode: false

    - name: Note it
      ansible.builtin.set_fact:
        _reboot_node: {name: "{{ inventory_hostname }}", state: "{{ _reboot_record.stdout_lines | last }}"}

    - name: List the nodes to reboot
      ansible.builtin.set_fact:
        _reboot_due: >-
          {{ ansible_play_hosts | map('extract', hostvars, '_reboot_node') | selectattr('state', 'eq', 'due') | map(attribute='name') | list }}
      run_once: true

    - name: Name a node that is done
      ansible.builtin.debug:
        msg: "{{ inventory_hostname }} is not rebooted again, because a run that did not finish has rebooted it."
      when: inventory_hostname not in _reboot_due

    - name: Check the drains
      ansible.builtin.import_role:
        name: maintenance
        tasks_from: check_drain
      vars:
        maintenance_nodes: "{{ _reboot_due }}"

    - name: Confirm
      ansible.builtin.import_role:
        name: bootstrap
        tasks_from: confirm
      vars:
        bootstrap_question: "This drains and reboots {{ _reboot_due | join(', ') }}."
      when: _reboot_due | length > 0 and not cluster_confirm | bool and not ansible_check_mode

    - name: Take the nodes in turn
      ansible.builtin.include_role:
        name: rollout
      vars:
        rollout_name: reboot
        rollout_needed: "{{ _reboot_node.state != 'finished' }}"
        rollout_change: a reboot
        rollout_role: reboot
        rollout_work: node
        rollout_finish: finish
        rollout_undo: undo

    - name: Note that the run is complete
      ansible.builtin.script:
        cmd: record.sh forget
      changed_when: false
