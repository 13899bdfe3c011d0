- name: Ask the members
  ansible.builtin.include_role:
    name: doctor
    tasks_from: script
  vars:
    doctor_code: "{{ lookup('ansible.builtin.file', ansible_parent_role_paths[0] ~ '/files/members.sh') }}"
    doctor_arguments: >-
      {{ [doctor_etcd_url, _doctor_surveys | map(attribute='etcd_url') | select | join(' ')] + _doctor_etcd_curl }}

- name: Note their answers
  ansible.builtin.set_fact:
    _doctor_etcd_local: "{{ answers[0] }}"
    _doctor_etcd_members: "{{ answers[1:] }}"
    _doctor_etcd_own: "{{ answers[1:] | selectattr('own') | first | default({}) }}"
  vars:
    answers: "{{ doctor_output.stdout_lines | map('from_json') | list }}"
