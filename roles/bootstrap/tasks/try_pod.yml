- name: See that the node still starts pods
  ansible.builtin.script:
    cmd: >-
      try-pod.sh {{ inventory_hostname | quote }} {{ (kube_image_repo ~ '/pause:' ~ cluster_pause_version) | quote }} {{ cluster_timeout | int }}
      {{ 'false' if tries_network else 'true' }}
  vars:
    tries_network: "{{ 'cni' in bootstrap_changes | map(attribute='part') and bootstrap_node.networks | length > 0 }}"
  delegate_to: "{{ bootstrap_leader }}"
  changed_when: false
  when: rollout_services | length > 0 or tries_network
