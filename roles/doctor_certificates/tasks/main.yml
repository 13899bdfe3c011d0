- name: Look at the certificates
  ansible.builtin.include_role:
    name: doctor
    tasks_from: probe
  vars:
    doctor_script: certificates.sh
    doctor_arguments: ["{{ doctor_certificates_days | int }}"]
