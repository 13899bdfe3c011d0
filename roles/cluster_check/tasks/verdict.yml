- name: Note the step at which the node failed
  ansible.builtin.set_fact:
    _cluster_check_result:
      node: "{{ _cluster_check_node }}"
      step: "{{ _step }}"
      unreached: "{{ _unreached }}"
      symptom: "{{ _cluster_check_node }}: {{ _cluster_check_symptoms[_step] | default('') }}{{ _cluster_check_pod.why }}{{ _unreached | join(', ') }}"
  vars:
    _step: "{{ 'start' if _cluster_check_pod.state == 'stuck' else _cluster_check_steps[_cluster_check_reached.rc | default(0)] }}"
    _unreached: "{{ _cluster_check_reached.stdout_lines | default([]) | select('match', 'unreached ') | map('split') | map('last') | list }}"

- name: Gather the failures
  ansible.builtin.set_fact:
    _cluster_check_failures: >-
      {{ ansible_play_batch | map('extract', hostvars) | map(attribute='_cluster_check_result', default={'step': ''})
         | selectattr('step') | list }}
    _cluster_check_full: "{{ _cluster_check_pods.values() | selectattr('state', 'eq', 'unschedulable') | list }}"
  run_once: true

- name: Name the nodes that have no room for a pod
  ansible.builtin.debug:
    msg: "The cluster check left out {{ item.node }}, which has no room for its pod: {{ item.why }}"
  loop: "{{ _cluster_check_full }}"
  loop_control:
    label: "{{ item.node }}"
  run_once: true

- name: Explain the failures
  ansible.builtin.include_tasks: explain.yml
  when: _cluster_check_failures | length > 0

- name: Stop if no node had room
  ansible.builtin.fail:
    msg: Nothing was checked, because no node has room for a pod.
  run_once: true
  when: _cluster_check_running | length == 0

- name: Say what works
  ansible.builtin.debug:
    msg: Pods reach each other on {{ _cluster_check_running | length }} nodes, a Service and the cluster's DNS.
  run_once: true
  when: _cluster_check_running | length > 1

- name: Say what works on the only node
  ansible.builtin.debug:
    msg: Pods on {{ _cluster_check_running[0] }} reach a Service and the cluster's DNS. No second node took part.
  run_once: true
  when: _cluster_check_running | length == 1
