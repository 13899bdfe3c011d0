- name: Make each check
  ansible.builtin.include_tasks: check.yml
  loop: "{{ doctor_checks + doctor_extra_checks }}"
  loop_control:
    loop_var: _doctor_role
  when: doctor_survey is truthy

- name: Show the findings
  ansible.builtin.debug:
    msg: "{{ doctor_report | rejectattr('status', 'in', ['ok', 'skipped']) | list or 'Nothing is wrong.' }}"
