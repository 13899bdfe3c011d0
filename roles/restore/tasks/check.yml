- name: Probe
  ansible.builtin.import_role:
    name: bootstrap
    tasks_from: probe
  ignore_unreachable: true

- name: Check the backup
  run_once: true
  any_errors_fatal: true
  block:
    - name: Stop without a file
      ansible.builtin.fail:
        msg: Name the backup with -e cluster_backup_file=FILE.
      when: cluster_backup_file | length == 0

    - name: Read the backup
      ansible.builtin.include_role:
        name: backup
        tasks_from: archive
      vars:
        backup_action: describe
        backup_paths: ["{{ _restore_file }}"]

    - name: Note what it holds
      ansible.builtin.set_fact:
        _restore_backup: "{{ backup_archive.stdout | from_json }}"

    - name: Refuse a later format
      ansible.builtin.fail:
        msg: "{{ _restore_file }} has format {{ _restore_backup.format | default('none') }}, and this release reads 1. Use the release that wrote it."
      when: _restore_backup.format | default(0) != 1

    # One that came back with the old data would be a second cluster.
    - name: Stop unless every control plane takes part
      ansible.builtin.fail:
        msg: >-
          Nothing was changed, because {{ absent | join(', ') }} cannot be reached or is outside --limit. Every control plane must take part.
          Take one that is lost for good out of the inventory, and see that it does not return.
      vars:
        absent: "{{ bootstrap_control_planes | reject('in', bootstrap_probed | map(attribute='name') | list) | list }}"
      when: absent | length > 0

- name: Name a worker that cannot be reached
  ansible.builtin.debug:
    msg: "Warning: {{ inventory_hostname }} cannot be reached. If it is running, restart its kubelet after the restore."
  when: bootstrap_host is undefined

- name: Go on without it
  ansible.builtin.meta: end_host
  when: bootstrap_host is undefined

- name: Check the hosts
  any_errors_fatal: true
  block:
    - name: See which cluster the host belongs to
      ansible.builtin.script:
        cmd: restore.sh look
      environment: "{{ _restore_environment }}"
      register: _restore_look
      changed_when: false
      check_mode: false

    - name: Note that
      ansible.builtin.set_fact:
        _restore_host: "{{ _restore_look.stdout_lines | select('match', '{') | last | from_json }}"
        bootstrap_leader: "{{ bootstrap_control_planes | first }}"
        bootstrap_problems: []

    - name: See whether a killed run has put this backup in place everywhere
      ansible.builtin.set_fact:
        _restore_is_in_place: >-
          {{ bootstrap_control_planes | map('extract', hostvars, ['_restore_host', 'restored']) | unique | list == [_restore_id] }}
        _restore_taken: "{{ '%Y-%m-%d %H:%M:%S UTC' | strftime(_restore_backup.time, utc=true) }}"
        _restore_time: "{{ now().timestamp() | int }}"
      run_once: true

    - name: Choose the versions
      ansible.builtin.include_role:
        name: bootstrap
        tasks_from: versions

    - name: Take the backup's Kubernetes, unless the inventory names one
      ansible.builtin.set_fact:
        bootstrap_kept: "{{ bootstrap_kept | combine({'kubernetes': _restore_backup.kubernetes}) }}"

    - name: Check a control plane that is to be installed
      ansible.builtin.include_role:
        name: bootstrap
        tasks_from: "{{ _restore_check }}"
      loop: [check_system, check_programs]
      loop_control:
        loop_var: _restore_check
      vars:
        bootstrap_is_member: false
      when: _restore_installs | bool

    - name: Refuse a host that does not fit the backup
      ansible.builtin.set_fact:
        bootstrap_problems: "{{ bootstrap_problems + [{'host': inventory_hostname, 'check': item.check, 'text': item.text}] }}"
      loop:
        - check: cluster
          applies: "{{ _restore_host.authority not in ['', _restore_backup.authority] }}"
          text: belongs to another cluster than the backup's; if that may go, play deployctl.cluster.reset with --limit {{ inventory_hostname }}
        - check: groups
          applies: "{{ bootstrap_is_member and bootstrap_host.is_control_plane and not bootstrap_is_control_plane }}"
          text: joined as a control plane, and would keep the old data; put it in kube_control_plane, or play deployctl.cluster.reset on it
        - check: settings
          applies: "{{ bootstrap_fixed_settings != _restore_backup.settings }}"
          text: has address, provider and subnets '{{ bootstrap_fixed_settings }}', but the backup has '{{ _restore_backup.settings }}'
        - check: version
          applies: "{{ bootstrap_is_control_plane and bootstrap_version != _restore_backup.kubernetes }}"
          text: would get {{ bootstrap_version }}, but the backup is of {{ _restore_backup.kubernetes }}; set kube_version to that
        - check: version
          applies: >-
            {{ bootstrap_is_member and not bootstrap_is_control_plane
               and (bootstrap_host.kubelet_version or '1.0').split('.')[1] | int > _restore_backup.kubernetes.split('.')[1] | int }}
          text: >-
            has kubelet {{ bootstrap_host.kubelet_version }}, which is too new for the backup's {{ _restore_backup.kubernetes }};
            play deployctl.cluster.reset with --limit {{ inventory_hostname }}, and deployctl.cluster.site after the restore
        - check: interface
          applies: "{{ bootstrap_is_control_plane and not bootstrap_host.address }}"
          text: has no IPv4 address on a usable interface; set cluster_interface or cluster_address
        - check: swap
          applies: "{{ bootstrap_is_control_plane and bootstrap_host.swap | length > 0 and not cluster_allow_swap | bool }}"
          text: is on; turn it off, or set cluster_allow_swap
      loop_control:
        label: "{{ item.check }}"
      when: item.applies | bool

    - name: Stop if anything is wrong
      ansible.builtin.include_role:
        name: bootstrap
        tasks_from: stop_on_problems
      vars:
        bootstrap_all_problems: "{{ ansible_play_hosts | map('extract', hostvars, 'bootstrap_problems') | flatten }}"
