- name: Begin without outcomes
  ansible.builtin.set_fact:
    doctor_outcomes: []

- name: Take each step
  ansible.builtin.include_tasks: step.yml
  loop: "{{ doctor_steps | default(doctor_report | selectattr('repair', 'defined') | selectattr('repair') | list) }}"
  loop_control:
    loop_var: doctor_finding
    label: "{{ doctor_finding.summary }}"

# `deployctl repair` gives the steps, and judges the outcomes itself.
- name: Stop if a step was not taken
  ansible.builtin.fail:
    msg: "{{ doctor_outcomes | rejectattr('outcome', 'eq', 'done') | map(attribute='reason') | join(' ') }}"
  when: doctor_steps is undefined and doctor_outcomes | rejectattr('outcome', 'eq', 'done') | list | length > 0
