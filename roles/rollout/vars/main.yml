_rollout_environment:
  PATH: /usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
  ROLLOUT_FOLDER: /var/lib/cluster-rollout/{{ rollout_name | default('health') }}
  ROLLOUT_NODE: "{{ inventory_hostname }}"
_rollout_patience: "{{ cluster_timeout | default(300) | int }} {{ cluster_rollout_settle | int }}"
_rollout_control_planes: "{{ groups.kube_control_plane | default([]) }}"
_rollout_nodes: >-
  {{ ansible_play_hosts | map('extract', hostvars) | selectattr('_rollout_node', 'defined') | map(attribute='_rollout_node')
     | selectattr('is_due') | list }}

# In a rescue: what the task that failed has said.
_rollout_complaint: >-
  {{ [ansible_failed_result.stdout | default(''), ansible_failed_result.stderr | default('')] | map('trim') | select
     | reject('match', '(Shared c|C)onnection to \S+ closed[.]$') | join('\n') | replace('\r', '')
     or ansible_failed_result.msg | default('') }}
