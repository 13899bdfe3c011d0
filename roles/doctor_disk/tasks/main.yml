- name: Look at the disks
  ansible.builtin.include_role:
    name: doctor
    tasks_from: probe
  vars:
    doctor_script: disk.sh
    doctor_arguments: "{{ [doctor_disk_percent | int] + doctor_disk_paths }}"
