- name: Start the clock
  ansible.builtin.set_fact:
    _rollout_waited: 0

- name: Wait for the pods
  ansible.builtin.include_tasks: await_pods.yml

- name: Finish the work
  ansible.builtin.include_role:
    name: "{{ rollout_role if rollout_finish else 'rollout' }}"
    tasks_from: "{{ rollout_finish or 'nothing' }}"
  when: rollout_finish | length > 0
