- name: List the nodes, and choose the control plane that calls the API
  ansible.builtin.set_fact:
    _cluster_check_nodes: "{{ ansible_play_batch | map('extract', hostvars) | map(attribute='_cluster_check_node', default='') | select | list }}"
    _cluster_check_api_host: "{{ groups.kube_control_plane | default([]) | select('in', ansible_play_batch) | first | default('') }}"
  run_once: true

- name: Say that check mode starts no pod
  ansible.builtin.debug:
    msg: The cluster check is skipped, because check mode starts no pod.
  run_once: true
  when: ansible_check_mode

- name: Say that no host of this run can call the API
  ansible.builtin.debug:
    msg: The cluster check is skipped, because no control plane is among the hosts of this run.
  run_once: true
  when: not ansible_check_mode and _cluster_check_api_host == ''

- name: Prove the cluster
  when: not ansible_check_mode and _cluster_check_api_host != ''
  environment: "{{ _cluster_check_environment }}"
  block:
    - name: Try the pod network
      block:
        - name: Start a pod on each node
          ansible.builtin.import_tasks: start.yml

        - name: Send requests from each pod
          ansible.builtin.import_tasks: reach.yml
      always:
        # By label, which also takes what a killed run has left.
        - name: Delete the check's objects
          ansible.builtin.command: >-
            {{ _cluster_check_kubectl }} delete daemonsets,pods,services,networkpolicies,jobs --wait=false
            --selector={{ _cluster_check_label.items() | map('join', '=') | join(',') }}
          delegate_to: "{{ _cluster_check_api_host }}"
          run_once: true
          register: _cluster_check_deleted
          changed_when: false
          until: _cluster_check_deleted is succeeded
          retries: 5
          delay: 3

    - name: Give the verdict
      ansible.builtin.import_tasks: verdict.yml
