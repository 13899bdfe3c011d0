- name: Wait for the member to be healthy
  ansible.builtin.command:
    argv: "{{ _doctor_etcd_curl + ['--fail', doctor_etcd_url ~ '/health'] }}"
  register: _doctor_etcd_health
  changed_when: false
  until: _doctor_etcd_health.rc == 0
  retries: "{{ doctor_restart_timeout | int // 2 }}"
  delay: 2
