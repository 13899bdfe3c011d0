# Before anything starts, for the hosts in `maintenance_nodes`.
- name: Check that the nodes can be drained
  run_once: true
  any_errors_fatal: true
  when: maintenance_nodes | length > 0
  block:
    - name: Look at their pods and budgets
      ansible.builtin.script:
        cmd: drain.sh obstacles {{ maintenance_nodes | map('quote') | join(' ') }}
      environment: "{{ bootstrap_environment }}"
      delegate_to: "{{ bootstrap_leader }}"
      register: _maintenance_obstacles
      changed_when: false
      check_mode: false

    - name: Name the pods that cannot move
      ansible.builtin.debug:
        msg: "{{ pods | map('regex_replace', '^local ', 'Warning: ') | list }}"
      vars:
        pods: "{{ _maintenance_obstacles.stdout_lines | select('match', 'local ') | list }}"
      when: pods | length > 0

    - name: Stop if a drain would be blocked
      ansible.builtin.fail:
        msg: "Nothing was changed. {{ refusals | map('regex_replace', '^[a-z]+ ', '') | join(' ') }}"
      vars:
        refusals: "{{ _maintenance_obstacles.stdout_lines | select('match', 'budget ' if cluster_drain_force | bool else '(budget|bare) ') | list }}"
      when: refusals | length > 0
