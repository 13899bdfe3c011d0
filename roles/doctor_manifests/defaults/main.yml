doctor_manifests_allowed: []
doctor_manifests_stray_dir: "{{ doctor_config_dir }}/stray-manifests"
