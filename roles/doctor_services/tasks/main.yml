- name: Look at containerd and kubelet
  ansible.builtin.include_role:
    name: doctor
    tasks_from: probe
  vars:
    doctor_script: services.sh
    doctor_arguments:
      - "{{ 'wanted' if _doctor_is_bootstrapped | bool else '' }}"
      - "{{ doctor_report | selectattr('restarts', 'defined') | map(attribute='restarts') | select('eq', 'etcd') | first | default('') }}"
