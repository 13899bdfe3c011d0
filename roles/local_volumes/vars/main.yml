_local_volumes_templates: "{{ role_path }}/../../templates/local_volumes"
_local_volumes_api_host: >-
  {{ cluster_api_host | default(bootstrap_leader)
     | default(groups.kube_control_plane | default([]) | reject('in', ansible_play_hosts_all | difference(ansible_play_hosts)) | first)
     | default(groups.kube_control_plane | default(ansible_play_hosts_all, true) | first) }}
_local_volumes_offline: "{{ cluster_objects_dir | default('') is truthy }}"

# These read `_local_volumes_node`, the fact that node.yml.njk makes of a host's settings.
_local_volumes_kept: "{{ _local_volumes_node.volumes | rejectattr('removed') | list }}"
_local_volumes_removed: "{{ _local_volumes_node.volumes | selectattr('removed') | list }}"
_local_volumes_paths: "{{ _local_volumes_node.volumes | map(attribute='source') | list + _local_volumes_node.volumes | map(attribute='target') | list }}"

_local_volumes_hosts: "{{ ansible_play_batch | map('extract', hostvars) | selectattr('_local_volumes_node', 'defined') | map(attribute='inventory_hostname') | list }}"
_local_volumes_nodes: "{{ _local_volumes_hosts | map('extract', hostvars, '_local_volumes_node') | list }}"
_local_volumes_storage_classes: "{{ _local_volumes_nodes | map(attribute='storageClasses') | flatten | unique | list }}"

_local_volumes_poll_seconds: 5
_local_volumes_polls: "{{ local_volumes_wait_timeout | int // _local_volumes_poll_seconds + 1 }}"
_local_volumes_is_ready: >-
  {{ _local_volumes_pods.resources | default([]) | map(attribute='status.conditions', default=[]) | flatten
     | selectattr('type', 'eq', 'Ready') | selectattr('status', 'eq', 'True') | list | length > 0 }}

_local_volumes_rules:
  - holds: "{{ _local_volumes_node.name is match('[a-z0-9]([-.a-z0-9]*[a-z0-9])?$') }}"
    otherwise: "{{ _local_volumes_node.name }} cannot be the name of a Node. Set local_volumes_node_name."
  - holds: "{{ _local_volumes_node.classes | map(attribute='name') | reject('match', '[a-z0-9]([-.a-z0-9]*[a-z0-9])?$') | list | length == 0 }}"
    otherwise: A class's name may hold only small letters, digits, dots and hyphens.
  - holds: "{{ _local_volumes_node.classes | map(attribute='name') | unique | list | length == _local_volumes_node.classes | length }}"
    otherwise: Two classes have the same name.
  - holds: >-
      {{ ['hostDir', 'mountDir'] | map('extract', _local_volumes_node.folders) | map('unique') | map('list') | map('length') | min
         == _local_volumes_node.classes | length }}
    otherwise: Two classes have the same hostDir or mountDir, so one folder would become two volumes.
  - holds: >-
      {{ (_local_volumes_paths + _local_volumes_node.folders.values() | flatten)
         | reject('match', '(/(?![.][.]?(/|$))[^/]+)+$') | list | length == 0 }}
    otherwise: hostDir, mountDir and srcRoot must be absolute paths without . or .. in them.
  - holds: "{{ _local_volumes_node.volumes | map(attribute='name') | reject('match', '[a-zA-Z0-9_][a-zA-Z0-9_.-]*$') | list | length == 0 }}"
    otherwise: A volume's name may hold only letters, digits, dots, hyphens and underscores.
  - holds: "{{ _local_volumes_paths | unique(case_sensitive=true) | list | length == _local_volumes_paths | length }}"
    otherwise: Two volumes have the same source or mount point. With volPerNode, volume 10 of entry 1 and volume 0 of entry 11 are both vol110.
  - holds: "{{ _local_volumes_node.classes | selectattr('config.volumeMode', 'eq', 'Block') | selectattr('hasMounts') | list | length == 0 }}"
    otherwise: A class with volumeMode Block cannot have bindMounts.
