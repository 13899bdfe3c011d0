- name: Run the script
  ansible.builtin.import_tasks: script.yml
  vars:
    doctor_code: "{{ lookup('ansible.builtin.file', ansible_parent_role_paths[0] ~ '/files/' ~ doctor_script) }}"

- name: Note its findings
  ansible.builtin.set_fact:
    doctor_findings: "{{ doctor_findings + doctor_output.stdout_lines | map('from_json') | list }}"
