- name: Ask the cluster's DNS
  ansible.builtin.include_role:
    name: doctor
    tasks_from: probe
  vars:
    doctor_script: dns.sh
    doctor_arguments: ["{{ doctor_survey.api }}"]
