- name: Look at etcd
  ansible.builtin.import_tasks: look.yml

- name: Judge it
  ansible.builtin.set_fact:
    doctor_findings: "{{ lookup('ansible.builtin.template', role_path ~ '/../../templates/doctor/etcd.yml.njk') | from_yaml }}"
