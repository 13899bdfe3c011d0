- name: Wait until the node is healthy, and stays so
  ansible.builtin.script:
    cmd: health.sh await {{ _rollout_patience }}
  environment: "{{ _rollout_environment }}"
  changed_when: false
