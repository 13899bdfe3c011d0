- name: Note the complaint
  ansible.builtin.set_fact:
    _rollout_failure: "{{ rollout_change }} failed on {{ inventory_hostname }}: {{ _rollout_complaint }}"

- name: Put the previous files back
  ansible.builtin.script:
    cmd: files.sh restore

- name: Put back how the other control planes hold the address
  ansible.builtin.script:
    cmd: files.sh take_back
  loop: "{{ _rollout_control_planes | select('in', ansible_play_hosts) | reject('eq', inventory_hostname) | list if rollout_address_files else [] }}"
  loop_control:
    loop_var: _rollout_peer
  delegate_to: "{{ _rollout_peer }}"
  ignore_unreachable: true
  register: _rollout_taken_back
  changed_when: "'taken back' in _rollout_taken_back.stdout | default('')"

- name: Undo the rest
  ansible.builtin.include_role:
    name: "{{ rollout_role if rollout_undo else 'rollout' }}"
    tasks_from: "{{ rollout_undo or 'nothing' }}"
  when: rollout_undo | length > 0

- name: See the node healthy again
  ansible.builtin.import_tasks: health.yml

- name: Drop the saved files
  ansible.builtin.script:
    cmd: files.sh forget
  changed_when: false

- name: Note that the node is healthy
  ansible.builtin.set_fact:
    _rollout_failure: >-
      {{ _rollout_failure ~ ' ' ~ inventory_hostname }} {{ 'has its previous files again, and ' if rollout_files else '' }}is healthy.
      {{- ' ' ~ peers | join(' and ') ~ ' got the previous settings of the address too.' if peers else '' }}
  vars:
    peers: "{{ _rollout_taken_back.results | default([]) | select('changed') | map(attribute='_rollout_peer') | list }}"
