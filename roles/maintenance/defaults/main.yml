cluster_drain_timeout: "{{ cluster_timeout | default(300) }}"
cluster_drain_force: false
