- name: Check every host
  ansible.builtin.import_tasks: preflight.yml

- name: Check what the inventory asks of a running cluster
  ansible.builtin.include_tasks:
    file: check_settings.yml
    apply:
      any_errors_fatal: true
      environment: "{{ bootstrap_environment }}"
  when: bootstrap_members | length > 0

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
      vars:
        bootstrap_only_compares: "{{ bootstrap_defers_containerd }}"

    # The cluster may still know a host that was reinstalled.
    - name: Clear away unfinished attempts and earlier lives
      ansible.builtin.include_tasks: take_out.yml
      vars:
        bootstrap_has_cluster: "{{ bootstrap_leader in bootstrap_members }}"
        bootstrap_wipe_mode: keep-a-copy
      when: >-
        bootstrap_host.state == 'unfinished'
        or (not bootstrap_is_member and bootstrap_leader in bootstrap_members
            and (bootstrap_is_control_plane or inventory_hostname in bootstrap_cluster.nodes))

    - name: Create the cluster
      ansible.builtin.include_tasks: init.yml
      when: inventory_hostname == bootstrap_leader and not bootstrap_is_member

    - name: Join the new hosts
      ansible.builtin.include_tasks: join.yml
      when: inventory_hostname != bootstrap_leader and not bootstrap_is_member

    - name: Share the virtual address among the control planes
      ansible.builtin.include_tasks: vip.yml
      when: bootstrap_is_control_plane and not bootstrap_defers_vip

    - name: Compare the pod that holds it
      ansible.builtin.include_tasks:
        file: vip.yml
        apply:
          check_mode: true
      when: bootstrap_defers_vip

    - name: Apply the settings that have changed
      ansible.builtin.include_tasks: settings.yml
      when: bootstrap_has_settings | bool and (bootstrap_is_member or not ansible_check_mode)

    - name: Hand over the cluster
      ansible.builtin.import_tasks: finish.yml
      when: bootstrap_leader in bootstrap_members or deployctl_planning is defined or not ansible_check_mode

    - name: Change what the API keeps
      when:
        - bootstrap_has_settings | bool and (bootstrap_is_member or not ansible_check_mode)
        - bootstrap_cluster.config_maps | length > 0
      block:
        - name: Apply kube-proxy's settings
          ansible.builtin.include_tasks: kube_proxy.yml
          when:
            - bootstrap_leader in ansible_play_hosts and 'kube-proxy' in bootstrap_cluster.config_maps
            - >-
              hostvars[bootstrap_leader].bootstrap_asked.cluster_kube_proxy_config != bootstrap_before.cluster_kube_proxy_config
              or bootstrap_cluster.proxies | selectattr('config') | list | length > 0 or 'kube-proxy' in bootstrap_half_done

        - name: Apply the labels and taints
          ansible.builtin.include_tasks: marks.yml
