- name: Find the members
  ansible.builtin.import_role:
    name: maintenance

- name: Renew the certificates
  environment: "{{ _renew_environment }}"
  block:
    - name: Read the certificates
      ansible.builtin.script:
        cmd: certificates.sh look
      register: _renew_look
      changed_when: false
      check_mode: false

    - name: Note how they stand
      ansible.builtin.set_fact:
        _renew_node: "{{ found | combine({'is_due': is_due | bool}) }}"
      vars:
        found: "{{ _renew_look.stdout_lines | select('match', '{') | last | from_json }}"
        is_due: "{{ bootstrap_is_control_plane and not found.is_renewed or found.has_old_serving_certificate }}"

    - name: Stop if they cannot be renewed
      ansible.builtin.fail:
        msg: Nothing was changed, because {{ inventory_hostname }} {{ _renew_node.obstacle }}.
      any_errors_fatal: true
      when: _renew_node.obstacle | length > 0

    - name: Stop if no control plane can sign for a kubelet
      ansible.builtin.fail:
        msg: Nothing was changed. The kubelet of {{ inventory_hostname }} needs a new certificate, so a control plane must be in this run.
      any_errors_fatal: true
      when: not _renew_node.kubelet_is_valid and bootstrap_leader not in ansible_play_hosts

    - name: List the hosts that have something to renew
      ansible.builtin.set_fact:
        _renew_due: "{{ (nodes | selectattr('is_due') | list + nodes | rejectattr('kubelet_is_valid') | list) | map(attribute='name') | unique | list }}"
        _renew_has_expired: "{{ nodes | selectattr('expired') | list | length + nodes | rejectattr('kubelet_is_valid') | list | length > 0 }}"
      vars:
        nodes: "{{ ansible_play_hosts | map('extract', hostvars, '_renew_node') | list }}"
      run_once: true

    - name: Confirm
      ansible.builtin.import_role:
        name: bootstrap
        tasks_from: confirm
      vars:
        bootstrap_question: "This renews the certificates of {{ _renew_due | join(', ') }}, and restarts the programs that use them."
      when: _renew_due | length > 0 and not cluster_confirm | bool and not ansible_check_mode

    - name: Write kubeadm's configuration
      ansible.builtin.copy:
        dest: "{{ bootstrap_folder }}/renew.yml"
        content: |
          {% for document in _renew_configuration %}
          ---
          {{ document | to_nice_yaml }}
          {% endfor %}
        mode: "0600"
      when: bootstrap_is_control_plane and _renew_due | length > 0

    - name: Revive what has expired
      ansible.builtin.include_tasks: revive.yml
      when: _renew_has_expired | bool

    - name: Take the nodes in turn
      ansible.builtin.include_role:
        name: rollout
      vars:
        rollout_name: renew
        rollout_needed: "{{ _renew_node.is_due }}"
        rollout_change: new certificates
        rollout_role: renew
        rollout_work: node
        rollout_finish: finish
        rollout_first: control_plane
        # With the API away, a preview cannot ask.
        rollout_checks_quorum: "{{ not (_renew_has_expired | bool and ansible_check_mode) }}"

    - name: Renew the kubeconfig on the controller
      ansible.builtin.include_role:
        name: bootstrap
        tasks_from: kubeconfig
