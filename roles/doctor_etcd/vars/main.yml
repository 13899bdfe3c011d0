_doctor_etcd_voters: "{{ _doctor_etcd_members | rejectattr('learner') | list }}"
_doctor_etcd_quorum: "{{ _doctor_etcd_voters | length // 2 + 1 }}"
_doctor_etcd_healthy: "{{ _doctor_etcd_voters | selectattr('state', 'eq', 'healthy') | list }}"
_doctor_etcd_table: "{{ _doctor_etcd_members | map(attribute='line') | join('\n') }}"
_doctor_etcd_curl: >-
  {{ ['curl', '--silent', '--show-error', '--noproxy', '*', '--max-time', '6',
      '--cacert', doctor_etcd_ca, '--cert', doctor_etcd_certificate, '--key', doctor_etcd_key] }}
