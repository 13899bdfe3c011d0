- name: Count the holders of each virtual address
  ansible.builtin.set_fact:
    doctor_findings: "{{ lookup('ansible.builtin.template', role_path ~ '/../../templates/doctor/vip.yml.njk') | from_yaml }}"
