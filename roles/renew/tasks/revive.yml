# On all hosts at once, since a rollout needs a cluster that works. Only programs that are locked out are restarted.
- name: Revive the cluster
  any_errors_fatal: true
  block:
    - name: Say what has expired
      ansible.builtin.debug:
        msg: "{{ deployctl_effect }}"
      vars:
        names: "{{ _renew_node.expired + ([] if _renew_node.kubelet_is_valid else ['kubelet.conf']) }}"
        deployctl_effect: renew at once what has expired, {{ names | join(', ') }}
      changed_when: true
      when: names | length > 0

    - name: Renew the control plane's certificates
      ansible.builtin.script:
        cmd: certificates.sh revive
      when: _renew_node.expired | length > 0

    - name: Issue a certificate for kubelet
      ansible.builtin.script:
        cmd: certificates.sh issue {{ inventory_hostname | quote }}
      delegate_to: "{{ bootstrap_leader }}"
      register: _renew_issued
      changed_when: false
      no_log: true
      when: not _renew_node.kubelet_is_valid

    - name: Give it to kubelet
      when: not _renew_node.kubelet_is_valid and not ansible_check_mode
      block:
        - name: Send the certificate
          ansible.builtin.copy:
            dest: /run/cluster-bootstrap-kubelet.yml
            content: "{{ _renew_issued.stdout_lines | join('\n') }}"
            mode: "0600"
          no_log: true

        - name: Restart kubelet with it
          ansible.builtin.script:
            cmd: certificates.sh adopt

    - name: Restart the programs that are locked out
      ansible.builtin.include_role:
        name: maintenance
        tasks_from: stop_pods
      vars:
        maintenance_pods: "{{ _renew_node.expired | select('in', _renew_readers) | map('extract', _renew_readers) | list }}"

    - name: Wait for the cluster
      ansible.builtin.include_role:
        name: rollout
        tasks_from: health

    - name: Note that it is back
      ansible.builtin.script:
        cmd: certificates.sh revived
      changed_when: false
