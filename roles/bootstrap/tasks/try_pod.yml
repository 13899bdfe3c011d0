- name: See that the node still starts pods
  ansible.builtin.script:
    cmd: try-pod.sh {{ inventory_hostname | quote }} {{ (kube_image_repo ~ '/pause:' ~ cluster_pause_version) | quote }} {{ cluster_timeout | int }}
  delegate_to: "{{ bootstrap_leader }}"
  changed_when: false
  when: rollout_services | length > 0
