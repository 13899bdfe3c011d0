- name: Judge the host's API server and its Node
  ansible.builtin.set_fact:
    doctor_findings: "{{ lookup('ansible.builtin.template', role_path ~ '/../../templates/doctor/node.yml.njk') | from_yaml }}"
