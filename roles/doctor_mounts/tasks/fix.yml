- name: Mount it
  ansible.posix.mount:
    src: "{{ doctor_finding.source }}"
    path: "{{ doctor_finding.subject }}"
    fstype: "{{ doctor_finding.type }}"
    opts: "{{ doctor_finding.options }}"
    dump: "{{ doctor_finding.dump or '0' }}"
    passno: "{{ doctor_finding['pass'] or '0' }}"
    fstab: "{{ _doctor_mounts_fstab }}"
    state: "{{ 'present' if doctor_finding.repair == 'list' else 'mounted' }}"
  timeout: "{{ doctor_timeout }}"
