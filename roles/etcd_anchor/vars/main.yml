_etcd_anchor_templates: "{{ role_path }}/../../templates/etcd_anchor"
_etcd_anchor_api_host: >-
  {{ cluster_api_host | default(bootstrap_leader)
     | default(groups.kube_control_plane | default([]) | reject('in', ansible_play_hosts_all | difference(ansible_play_hosts)) | first)
     | default(groups.kube_control_plane | default(ansible_play_hosts_all, true) | first) }}
_etcd_anchor_poll_seconds: 2
_etcd_anchor_polls: "{{ etcd_anchor_wait_timeout | int // _etcd_anchor_poll_seconds + 1 }}"

_etcd_anchor_daemonset: "{{ etcd_anchor_name }}-anchor"
_etcd_anchor_node_label: etcd-anchor/{{ etcd_anchor_name }}
_etcd_anchor_labels: {app.kubernetes.io/name: etcd-anchor, app.kubernetes.io/instance: "{{ etcd_anchor_name }}"}
_etcd_anchor_member_labels: {app.kubernetes.io/name: etcd, app.kubernetes.io/instance: "{{ etcd_anchor_name }}"}
_etcd_anchor_manifest: "{{ etcd_anchor_manifest_dir }}/{{ etcd_anchor_name }}.yaml"
_etcd_anchor_ports: ["{{ etcd_anchor_client_port }}", "{{ etcd_anchor_peer_port }}", "{{ etcd_anchor_metrics_port }}"]
_etcd_anchor_scripts:
  anchor.sh: "{{ lookup('ansible.builtin.file', role_path ~ '/files/anchor/anchor.sh', rstrip=false) }}"
  members.sh: "{{ lookup('ansible.builtin.file', role_path ~ '/files/anchor/members.sh', rstrip=false) }}"
  pod.sh: "{{ lookup('ansible.builtin.file', role_path ~ '/files/anchor/pod.sh', rstrip=false) }}"

# What the role and the anchor set in etcd's configuration file, which etcd_anchor_settings may not.
_etcd_anchor_fixed_settings:
  data-dir: /etcd/data
  initial-cluster-token: "{{ etcd_anchor_name }}"
  listen-metrics-urls: http://127.0.0.1:{{ etcd_anchor_metrics_port }}
  client-transport-security:
    {cert-file: /etcd/tls/server.crt, key-file: /etcd/tls/server.key, trusted-ca-file: /etcd/tls/client-ca.crt, client-cert-auth: true}
  peer-transport-security:
    {cert-file: /etcd/tls/peer.crt, key-file: /etcd/tls/peer.key, trusted-ca-file: /etcd/tls/peer-ca.crt, client-cert-auth: true}
_etcd_anchor_node_settings:
  - name
  - wal-dir
  - force-new-cluster
  - listen-client-urls
  - advertise-client-urls
  - listen-peer-urls
  - initial-advertise-peer-urls
  - initial-cluster
  - initial-cluster-state
_etcd_anchor_settings: "{{ {'logger': 'zap', 'pre-vote': true} | combine(etcd_anchor_settings, _etcd_anchor_fixed_settings) }}"

# From the probes of the hosts in this run.
_etcd_anchor_players: "{{ etcd_anchor_hosts | select('in', ansible_play_hosts) | list }}"
_etcd_anchor_probes: "{{ _etcd_anchor_players | map('extract', hostvars, '_etcd_anchor_host') | list }}"
_etcd_anchor_authority_hosts: "{{ _etcd_anchor_probes | selectattr('authorities') | map(attribute='name') | list }}"
_etcd_anchor_has_origin: "{{ _etcd_anchor_probes | selectattr('has_data') | list is truthy or _etcd_anchor_probes | selectattr('is_marked') | list is truthy }}"
_etcd_anchor_is_new: >-
  {{ not _etcd_anchor_has_origin | bool and _etcd_anchor_probes | selectattr('is_anchored') | list is falsy
     and _etcd_anchor_cluster.anchored is falsy }}
_etcd_anchor_absentees: "{{ (etcd_anchor_hosts + _etcd_anchor_cluster.anchored) | unique | reject('in', _etcd_anchor_players) | list }}"

_etcd_anchor_reserved: "{{ etcd_anchor_settings | select('in', _etcd_anchor_node_settings + _etcd_anchor_fixed_settings | list) | list }}"
_etcd_anchor_setting_rules:
  - holds: "{{ etcd_anchor_name is match('[a-z]([a-z0-9-]{0,38}[a-z0-9])?$') and etcd_anchor_name is not match('etcd$|kube-') }}"
    otherwise: etcd_anchor_name must be up to 40 small letters, digits and hyphens, and neither be etcd nor start with kube-.
  - holds: "{{ _etcd_anchor_ports | map('int') | select('gt', 0) | select('lt', 65536) | unique | list | length == 3 }}"
    otherwise: The client, peer and metrics ports must be three different ports.
  - holds: "{{ [etcd_anchor_config_dir, etcd_anchor_data_dir, etcd_anchor_snapshot_dir, etcd_anchor_manifest_dir] | select('match', '/.') | unique | list | length == 4 }}"
    otherwise: The config, data, snapshot and manifest folders must be four different absolute paths.
  - holds: "{{ 0 <= etcd_anchor_renewal_days | int < etcd_anchor_certificate_days | int }}"
    otherwise: etcd_anchor_renewal_days must be less than etcd_anchor_certificate_days.
  - holds: "{{ 0 < etcd_anchor_period | int < etcd_anchor_join_timeout | int }}"
    otherwise: etcd_anchor_period must be at least 1, and less than etcd_anchor_join_timeout.
  - holds: "{{ etcd_anchor_extra_names | reject('match', '[a-zA-Z0-9*.:-]+$') | list is falsy }}"
    otherwise: etcd_anchor_extra_names must be DNS names and IP addresses.
  - holds: "{{ _etcd_anchor_reserved is falsy }}"
    otherwise: "etcd_anchor_settings may not set {{ _etcd_anchor_reserved | join(', ') }}."
  - holds: "{{ etcd_anchor_hosts is truthy and etcd_anchor_hosts | reject('in', groups.all) | list is falsy }}"
    otherwise: etcd_anchor_hosts must name one or more hosts of the inventory.
  - holds: "{{ cluster_objects_dir | default('') is falsy }}"
    otherwise: etcd_anchor needs an API server, so it cannot be played with cluster_objects_dir.

_etcd_anchor_host_rules:
  - holds: "{{ inventory_hostname in _etcd_anchor_cluster.addresses }}"
    otherwise: "No Node with an internal address is named {{ inventory_hostname }}."
  - holds: "{{ _etcd_anchor_cluster.namespaces | reject('eq', etcd_anchor_namespace) | list is falsy }}"
    otherwise: "{{ etcd_anchor_name }} is anchored in the namespace {{ _etcd_anchor_cluster.namespaces | join(', ') }}, and cannot move."
  - holds: "{{ _etcd_anchor_host.has_openssl }}"
    otherwise: Install openssl on this host.
  - holds: "{{ _etcd_anchor_host.is_anchored or _etcd_anchor_host.taken_ports is falsy }}"
    otherwise: "These ports are in use: {{ _etcd_anchor_host.taken_ports | join(', ') }}."
  - holds: "{{ _etcd_anchor_host.is_anchored or not _etcd_anchor_host.has_manifest }}"
    otherwise: "{{ _etcd_anchor_manifest }} was not written by an anchor. Move it, or choose another etcd_anchor_name."
  - holds: "{{ _etcd_anchor_absentees is falsy or not _etcd_anchor_is_new | bool }}"
    otherwise: "A cluster is founded only when every host is known to have no data, and this run lacks {{ _etcd_anchor_absentees | join(', ') }}."
  - holds: "{{ _etcd_anchor_is_new | bool or _etcd_anchor_has_origin | bool or _etcd_anchor_absentees is truthy }}"
    otherwise: The cluster existed, but no host has its data. Restore a snapshot or start over, as docs/etcd-anchor.md describes.
  - holds: "{{ _etcd_anchor_is_new | bool or _etcd_anchor_authority_hosts is truthy }}"
    otherwise: "A cluster or its data exists, but no host in this run has {{ etcd_anchor_config_dir }}/ca. Include a member."
  - holds: "{{ _etcd_anchor_probes | map(attribute='authorities') | select | unique | list | length <= 1 }}"
    otherwise: "{{ etcd_anchor_config_dir }}/ca differs among {{ _etcd_anchor_authority_hosts | join(', ') }}. Delete it where it is from another cluster."

# For a removal. Hosts have no etcdctl, so an anchor that stays does the work.
_etcd_anchor_selectors: "{{ _etcd_anchor_labels.items() | map('join', '=') | list }}"
_etcd_anchor_leaving: ["{{ node }}", "{{ _etcd_anchor_cluster.addresses[node] | default('unknown') }}"]
# Red Hat's sudo leaves /usr/local/bin, where the bootstrap may have put kubectl, out of PATH.
_etcd_anchor_kubectl: [sh, -c, 'PATH="$PATH:/usr/local/bin"; exec kubectl "$@"', kubectl]
_etcd_anchor_exec: >-
  {{ _etcd_anchor_kubectl + (['--kubeconfig', cluster_kubeconfig] if cluster_kubeconfig is defined else [])
     + ['exec', '--namespace', etcd_anchor_namespace, '--container', 'anchor', _etcd_anchor_staying.metadata.name, '--', '/anchor/anchor.sh'] }}
