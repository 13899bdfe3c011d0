_upgrade_nodes: "{{ ansible_play_hosts | map('extract', hostvars, '_upgrade_node') | list }}"
_upgrade_due: "{{ _upgrade_nodes | selectattr('is_due') | map(attribute='name') | list }}"
_upgrade_control_planes_due: "{{ _upgrade_nodes | selectattr('control_plane_is_due') | map(attribute='name') | list }}"
_upgrade_minor: "{{ bootstrap_version.split('.')[1] | int }}"
_upgrade_source: "{{ bootstrap_download_folder if cluster_install == 'download' else cluster_offline_folder }}"
_upgrade_source_is_remote: "{{ cluster_install == 'download' or cluster_offline_remote | bool }}"
_upgrade_advice: Play deployctl.cluster.upgrade again to go on, or deployctl.cluster.restore with the backup that it took to go back.
# A package's program is not put back behind the back of its package manager.
_upgrade_kubelet_files: >-
  {{ ['/var/lib/kubelet/config.yaml', '/var/lib/kubelet/kubeadm-flags.env']
     + ([] if cluster_install == 'packages' else [bootstrap_bin ~ '/kubelet']) }}
