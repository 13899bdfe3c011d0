_restore_environment: >-
  {{ bootstrap_environment | combine({'NODE': inventory_hostname, 'ADDRESS': bootstrap_host.address | default(''),
     'DATA': cluster_kubeadm_config.etcd.local.dataDir | default('/var/lib/etcd')}) }}
_restore_file: "{{ cluster_backup_file | expanduser | realpath }}"
_restore_id: "{{ _restore_backup.time }}-{{ _restore_backup.node }}"
_restore_control_planes: "{{ bootstrap_control_planes | map('extract', hostvars, 'bootstrap_host') | list }}"
_restore_installs: >-
  {{ bootstrap_is_control_plane and (bootstrap_host.state != 'member' or bootstrap_host.kubelet_version != _restore_backup.kubernetes) }}
_restore_static_pods: >-
  {{ ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kube-vip'] | map('regex_replace', '$', '-' ~ inventory_hostname) | list }}
_restore_lacks_dns: "{{ _restore_dns.rc | default(0) != 0 or _restore_dns.stdout | default('') is match('[1-9].*ready: *$') }}"
