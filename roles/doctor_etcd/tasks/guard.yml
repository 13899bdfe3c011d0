- name: Look at etcd
  ansible.builtin.import_tasks: look.yml

# A member that is not running has no vote to lose. What is not known counts against the step.
- name: Refuse a restart that would cost quorum
  ansible.builtin.set_fact:
    doctor_refusal: >-
      This restarts the host's etcd, which {{
      'would cost quorum: %d of %d voting members are needed, and %d of the others are healthy.'
      | format(_doctor_etcd_quorum | int, _doctor_etcd_voters | length, others | length)
      if _doctor_etcd_members else 'may cost quorum: its members could not be listed.' }}
  vars:
    others: "{{ _doctor_etcd_healthy | rejectattr('own') | list }}"
    is_down: "{{ _doctor_etcd_local.state in ['down', 'absent'] and _doctor_etcd_own.state | default('down') == 'down' }}"
  when: not is_down | bool and others | length < _doctor_etcd_quorum | int
