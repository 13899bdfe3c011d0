- name: Say what changes
  ansible.builtin.debug:
    msg: "{{ deployctl_effect }}"
  vars:
    deployctl_effect: "apply {{ rollout_change }}, in the order {{ rollout_order | map('join', '+') | join(', ') }}"
  changed_when: true
  when: _rollout_node.is_due

- name: Say what becomes of the API
  run_once: true
  vars:
    restarting: "{{ _rollout_nodes | selectattr('restarts_api') | list }}"
    reasons: "{{ _rollout_nodes | map(attribute='interruption') | select | unique | list }}"
    is_redundant: "{{ _rollout_control_planes | length > 2 }}"
  block:
    - name: Warn of a change that cannot be made under a running API
      ansible.builtin.debug:
        msg: "Warning: {{ deployctl_effect }}"
      vars:
        deployctl_effect: This must interrupt the API, because {{ reasons | join(' and ') }}.
      changed_when: true
      when: reasons | length > 0

    - name: Warn that too few control planes are left to serve it
      ansible.builtin.debug:
        msg: "Warning: {{ deployctl_effect }}"
      vars:
        deployctl_effect: This must interrupt the API, because it takes three control planes to do without one.
      changed_when: true
      when: restarting | length > 0 and not is_redundant | bool

    - name: Say that its address moves
      ansible.builtin.debug:
        msg: "{{ deployctl_effect }}"
      vars:
        deployctl_effect: The API pauses for some seconds while its address leaves {{ holders | join(' and ') }}.
        holders: "{{ restarting | selectattr('is_holder') | map(attribute='name') | list }}"
      changed_when: true
      when: holders | length > 0 and is_redundant | bool and reasons | length == 0
