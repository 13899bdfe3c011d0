cluster_check_start_timeout: "{{ cluster_timeout | default(300) }}"
cluster_check_timeout: 120
cluster_check_namespace: kube-system
cluster_check_image: ""
cluster_check_port: 8080
