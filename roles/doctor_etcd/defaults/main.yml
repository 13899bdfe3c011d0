doctor_etcd_url: https://127.0.0.1:2379
doctor_etcd_ca: "{{ doctor_config_dir }}/pki/etcd/ca.crt"
doctor_etcd_certificate: "{{ doctor_config_dir }}/pki/etcd/healthcheck-client.crt"
doctor_etcd_key: "{{ doctor_config_dir }}/pki/etcd/healthcheck-client.key"
