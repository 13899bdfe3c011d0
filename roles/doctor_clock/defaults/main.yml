doctor_clock_seconds: "{{ cluster_max_clock_skew | default(5) }}"
