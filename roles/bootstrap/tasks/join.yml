- name: Join with credentials that are withdrawn afterwards
  vars:
    # A host that has joined, or has tried to, is left alone by run-kubeadm.sh.
    deployctl_repeatable: true
  block:
    - name: Issue a token for the joins
      ansible.builtin.script:
        cmd: join-credentials.sh issue {{ 'with-certificates' if joining_control_planes | length > 0 else '' }}
      vars:
        deployctl_effect: issue a token for the joins
        joining_control_planes: "{{ bootstrap_control_planes | difference(bootstrap_members + [bootstrap_leader]) }}"
      delegate_to: "{{ bootstrap_leader }}"
      run_once: true
      register: bootstrap_issued
      until: bootstrap_issued is succeeded
      retries: "{{ bootstrap_retries }}"
      delay: "{{ bootstrap_retry_delay }}"
      no_log: true

    - name: Write kubeadm's configuration
      ansible.builtin.template:
        src: "{{ bootstrap_templates }}/{{ item }}.njk"
        dest: /run/cluster-bootstrap-{{ item }}
        mode: "0600"
      vars:
        credentials: "{{ bootstrap_issued.stdout_lines | select('match', '{') | last | from_json }}"
      loop: [discovery.yml, join.yml]
      no_log: true

    # etcd takes one new member at a time.
    - name: Join the control planes
      ansible.builtin.script:
        cmd: run-kubeadm.sh join {{ bootstrap_fixed_settings | quote }}
      vars:
        deployctl_effect: join with kubeadm as a control plane, and become a member of etcd
        deployctl_point_of_no_return: To take the host out again, run deployctl.cluster.remove-node with -e node={{ inventory_hostname }}.
      throttle: 1
      when: bootstrap_is_control_plane

    - name: Join the workers
      ansible.builtin.script:
        cmd: run-kubeadm.sh join {{ bootstrap_fixed_settings | quote }}
      vars:
        deployctl_effect: join with kubeadm as a worker
        deployctl_point_of_no_return: To take the host out again, run deployctl.cluster.remove-node with -e node={{ inventory_hostname }}.
      when: not bootstrap_is_control_plane
  always:
    - name: Withdraw the token
      ansible.builtin.script:
        cmd: join-credentials.sh withdraw
      vars:
        deployctl_effect: withdraw that token
      delegate_to: "{{ bootstrap_leader }}"
      run_once: true
      register: bootstrap_withdrawn
      until: bootstrap_withdrawn is succeeded
      retries: "{{ bootstrap_retries }}"
      delay: "{{ bootstrap_retry_delay }}"
