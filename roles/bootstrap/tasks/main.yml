- name: Check every host
  ansible.builtin.import_tasks: preflight.yml

- name: Say what check mode cannot preview
  ansible.builtin.debug:
    msg: "{{ inventory_hostname }} would be installed and joined as a {{ 'control plane' if bootstrap_is_control_plane else 'worker' }}"
  vars:
    deployctl_effect: "{{ 'install, and create the cluster' if inventory_hostname == bootstrap_leader else 'install and join' }}"
  changed_when: true
  when: ansible_check_mode and not bootstrap_is_member

- name: Build the cluster
  when: bootstrap_is_member or deployctl_planning is defined or not ansible_check_mode
  any_errors_fatal: true
  environment: "{{ bootstrap_environment }}"
  block:
    - name: Prepare the nodes
      ansible.builtin.import_tasks: node.yml

    - name: Clear away unfinished attempts
      ansible.builtin.include_tasks: take_out.yml
      vars:
        bootstrap_has_cluster: "{{ bootstrap_leader in bootstrap_members }}"
        bootstrap_wipe_mode: keep-a-copy
      when: bootstrap_host.state == 'unfinished'

    - name: Create the cluster
      ansible.builtin.include_tasks: init.yml
      when: inventory_hostname == bootstrap_leader and not bootstrap_is_member

    - name: Join the new hosts
      ansible.builtin.include_tasks: join.yml
      when: inventory_hostname != bootstrap_leader and not bootstrap_is_member

    - name: Share the virtual address among the control planes
      ansible.builtin.include_tasks: vip.yml
      when: bootstrap_is_control_plane

    - name: Hand over the cluster
      ansible.builtin.import_tasks: finish.yml
      when: bootstrap_leader in bootstrap_members or deployctl_planning is defined or not ansible_check_mode
