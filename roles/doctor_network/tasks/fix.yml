- name: Turn the setting on
  ansible.posix.sysctl:
    name: "{{ doctor_finding.subject }}"
    value: "1"
    sysctl_file: /etc/sysctl.d/99-kubernetes.conf
    sysctl_set: true
  when: doctor_finding.repair == 'setting'

- name: Put the routes back
  ansible.builtin.systemd_service:
    name: pod-routes
    state: restarted
    enabled: true
  when: doctor_finding.repair == 'routes'
