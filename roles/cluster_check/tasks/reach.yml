- name: Use the pods that run
  when: _cluster_check_node in _cluster_check_running
  block:
    - name: Answer requests in the pod's network
      ansible.builtin.script:
        cmd: listen.sh {{ _cluster_check_pod.uid }} {{ cluster_check_port | int }}
      register: _cluster_check_listener
      changed_when: false
      # A node that cannot listen would have its peers blame the network.
      any_errors_fatal: true

    - name: Reach the pods of other nodes, the Service and DNS
      ansible.builtin.script:
        cmd: >-
          reach.sh {{ _cluster_check_listener.stdout_lines | last }} {{ cluster_check_timeout | int }} {{ cluster_check_port | int }}
          {{ _cluster_check_job.name }} {{ _cluster_check_service.stdout }}
          {{ _peers | zip(_peers | map('extract', _cluster_check_pods, 'address')) | map('join', '=') | map('quote') | join(' ') }}
      vars:
        _own: "{{ _cluster_check_running.index(_cluster_check_node) }}"
        _peers: "{{ (_cluster_check_running[_own | int + 1 :] + _cluster_check_running[: _own | int])[:_cluster_check_peer_count] }}"
      register: _cluster_check_reached
      changed_when: false
      failed_when: _cluster_check_reached.rc not in _cluster_check_steps
