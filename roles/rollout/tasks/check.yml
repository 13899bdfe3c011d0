- name: Check the change
  ansible.builtin.include_role:
    name: "{{ rollout_role if rollout_check else 'rollout' }}"
    tasks_from: "{{ rollout_check or 'nothing' }}"
  when: rollout_check | length > 0

# Those further back may only become dispensable by what is mended before them, so each is asked again in its turn.
- name: Check that the cluster can lose the first node
  ansible.builtin.script:
    cmd: health.sh dispensable
  register: _rollout_dispensable
  changed_when: false
  failed_when: false
  check_mode: false
  when: rollout_checks_quorum | bool and inventory_hostname in rollout_order[0]

- name: Pull the images
  ansible.builtin.script:
    cmd: pull-images.sh {{ rollout_images | map('quote') | join(' ') }}
  register: _rollout_pulled
  changed_when: false
  failed_when: false
  when: rollout_images | length > 0

- name: Stop if the change cannot begin
  ansible.builtin.fail:
    msg: "No node was changed, because {{ rollout_change }} cannot be applied to {{ inventory_hostname }}: {{ refusal.stdout | trim }}"
  vars:
    refusal: "{{ _rollout_dispensable if _rollout_dispensable.rc | default(0) != 0 else _rollout_pulled }}"
  when: refusal.rc | default(0) != 0
