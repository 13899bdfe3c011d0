- name: Note the complaint
  ansible.builtin.set_fact:
    _rollout_failure: "{{ rollout_change }} failed on {{ inventory_hostname }}: {{ _rollout_complaint }}"

- name: Put the previous files back
  ansible.builtin.script:
    cmd: files.sh restore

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
