- name: Run the service, now and at boot
  ansible.builtin.systemd_service:
    name: "{{ doctor_finding.unit }}"
    state: "{{ doctor_finding.repair }}"
    enabled: true
