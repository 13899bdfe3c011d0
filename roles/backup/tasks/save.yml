- name: Save the cluster
  any_errors_fatal: true
  environment: "{{ bootstrap_environment | combine({'NODE': inventory_hostname}) }}"
  block:
    - name: Ask the host's etcd how it is
      ansible.builtin.script:
        cmd: take.sh look
      register: _backup_look
      changed_when: false
      check_mode: false
      when: inventory_hostname in bootstrap_member_control_planes

    - name: Note how it is
      ansible.builtin.set_fact:
        _backup_etcd: {name: "{{ inventory_hostname }}", state: "{{ _backup_look.stdout_lines | default(['down']) | last }}"}

    # A member without quorum may lag behind, but is all that there is once the others are lost.
    - name: Choose the member and the file
      ansible.builtin.set_fact:
        _backup_source: >-
          {{ (members | selectattr('state', 'eq', 'healthy') | list + members | selectattr('state', 'eq', 'running') | list + members) | first }}
        backup_path: "{{ (cluster_backup_file or default_file) | expanduser | realpath }}"
      vars:
        members: "{{ ansible_play_hosts | map('extract', hostvars, '_backup_etcd') | list }}"
        default_file: "~/.kube/backups/cluster-{{ cluster_vip }}-{{ now(utc=true, fmt='%Y%m%dT%H%M%SZ') }}.tar.gz"
      run_once: true

    - name: Stop if no etcd answers
      ansible.builtin.fail:
        msg: >-
          No backup was taken: no control plane of this run that deployctl.cluster.site has joined has an etcd that answers.
          'deployctl doctor' tells why.
      run_once: true
      when: _backup_source.state == 'down'

    - name: Warn of a member that is not healthy
      ansible.builtin.debug:
        msg: "Warning: no etcd member is healthy. The snapshot is that of {{ _backup_source.name }}, and may lack the last writes."
      run_once: true
      when: _backup_source.state == 'running'

    - name: Say what is saved
      ansible.builtin.debug:
        msg: Saving the cluster to {{ backup_path }}
      vars:
        deployctl_effect: write a backup on the controller
      changed_when: true
      when: inventory_hostname == _backup_source.name

- name: Write the file
  ansible.builtin.include_tasks: write.yml
  when: inventory_hostname == _backup_source.name and (deployctl_planning is defined or not ansible_check_mode)
