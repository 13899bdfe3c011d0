- name: Refuse a batch size that is none
  ansible.builtin.assert:
    that: cluster_rollout_batch | string is match('[1-9][0-9]*%?$')
    fail_msg: cluster_rollout_batch must be a number of workers or a share such as 25%, not '{{ cluster_rollout_batch }}'.
    quiet: true
  run_once: true

- name: See how the node stands
  ansible.builtin.script:
    cmd: health.sh survey {{ cluster_vip | default('') | quote }}
  register: _rollout_survey
  changed_when: false
  check_mode: false

- name: Note whether it is due
  ansible.builtin.set_fact:
    _rollout_node: "{{ found | combine(asked) }}"
    _rollout_failure: ""
  vars:
    found: "{{ _rollout_survey.stdout_lines | select('match', '{') | last | from_json }}"
    asked:
      name: "{{ inventory_hostname }}"
      is_due: "{{ rollout_needed | bool or found.is_half_done }}"
      is_control_plane: "{{ inventory_hostname in _rollout_control_planes }}"
      restarts_api: "{{ inventory_hostname in _rollout_control_planes and rollout_restarts_api | bool }}"
      changes_address: "{{ rollout_address_files | length > 0 }}"
      interruption: >-
        {{ rollout_interruption or ('routers go on sending to an API server that restarts, without kube_vip_bgp_health_check'
           if found.announces_blindly and rollout_restarts_api | bool else '') }}

- name: Line up the control planes, the sick first and the holder of the address last
  ansible.builtin.set_fact:
    _rollout_half_done: "{{ _rollout_nodes | selectattr('is_half_done') | map(attribute='name') | list }}"
    _rollout_lined_up: >-
      {{ (control_planes | rejectattr('is_serving') | list + control_planes | rejectattr('is_holder') | list + control_planes)
         | map(attribute='name') | unique | list }}
    _rollout_workers: "{{ untouched | rejectattr('is_control_plane') | map(attribute='name') | list }}"
  vars:
    untouched: "{{ _rollout_nodes | rejectattr('is_half_done') | list }}"
    control_planes: "{{ untouched | selectattr('is_control_plane') | list }}"
  run_once: true

# A worker is the cheapest node to lose, but shows nothing while the API is away. The first node always goes alone.
- name: Choose the first node, and the size of the workers' batches
  ansible.builtin.set_fact:
    _rollout_singles: >-
      {{ _rollout_half_done + (_rollout_workers[:1] if worker_leads | bool or not _rollout_lined_up else []) + _rollout_lined_up }}
    _rollout_size: "{{ [1, share | int if '%' in cluster_rollout_batch | string else number | int] | max }}"
  vars:
    worker_leads: "{{ rollout_first == 'worker' and _rollout_nodes | rejectattr('reaches_api') | list | length == 0 }}"
    number: "{{ cluster_rollout_batch | string | replace('%', '') }}"
    share: "{{ groups.kube_node | default([]) | difference(_rollout_control_planes) | length * number | int // 100 }}"
  run_once: true

- name: Make the batches
  ansible.builtin.set_fact:
    rollout_order: >-
      {{ _rollout_singles | batch(1) | list + _rollout_workers | reject('in', _rollout_singles) | batch(_rollout_size | int) | list }}
  run_once: true
