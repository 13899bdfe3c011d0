_rollout_environment:
  PATH: /usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
  ROLLOUT_FOLDER: /var/lib/cluster-rollout/{{ rollout_name | default('health') }}
  ROLLOUT_NODE: "{{ inventory_hostname }}"
_rollout_patience: "{{ cluster_timeout | default(300) | int }} {{ cluster_rollout_settle | int }}"
_rollout_control_planes: "{{ groups.kube_control_plane | default([]) }}"
_rollout_surveyed: "{{ ansible_play_hosts | map('extract', hostvars) | selectattr('_rollout_node', 'defined') | map(attribute='_rollout_node') | list }}"
_rollout_nodes: "{{ _rollout_surveyed | selectattr('is_due') | list }}"
_rollout_witnesses: "{{ _rollout_surveyed | rejectattr('is_control_plane') | selectattr('reaches_api') | map(attribute='name') | list }}"

# In a rescue: what the task that failed has said.
_rollout_complaint: >-
  {{ [ansible_failed_result.stdout | default(''), ansible_failed_result.stderr | default('')] | map('trim') | select
     | reject('match', '(Shared c|C)onnection to \S+ closed[.]$') | join(' ') | regex_replace('\s+', ' ')
     or ansible_failed_result.msg | default('') }}

_rollout_templates: "{{ role_path }}/../../templates/rollout"
_rollout_round: "{{ [[_rollout_waited | int, 16] | max, rollout_timeout | int - _rollout_waited | int] | min }}"
_rollout_state: "{{ _rollout_daemon_set.resources | default([]) | first | default({'metadata': {'generation': -1}, 'status': {}}) }}"
_rollout_is_settled: >-
  {{ _rollout_state.status.observedGeneration | default(0) == _rollout_state.metadata.generation
     and [_rollout_state.status.updatedNumberScheduled | default(0), _rollout_state.status.numberAvailable | default(0)] | min
         >= [_rollout_state.status.desiredNumberScheduled | default(0) - rollout_down | int, rollout_pods | int] | max }}
