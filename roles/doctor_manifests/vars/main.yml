# Where the bootstrap role leaves its copies.
_doctor_manifests_copies: /var/lib/cluster-bootstrap/manifests

# Those of this collection's roles and of Kubespray.
_doctor_manifests_known:
  - kube-vip.yml
  - keepalived-api.yml
  - "{{ etcd_anchor_name | default('app-etcd') }}.yaml"
  - nginx-proxy.yml
  - haproxy.yml

_doctor_manifests_provider: >-
  {{ '' if inventory_hostname not in _doctor_control_planes
     else 'bootstrap' if _doctor_is_bootstrapped | bool
     else 'kube_vip' if kube_vip_enabled | default(false) | bool
     else 'keepalived' if keepalived_api_vip is defined else '' }}
_doctor_manifests_uses_kube_vip: >-
  {{ _doctor_manifests_provider == 'kube_vip'
     or (_doctor_manifests_provider == 'bootstrap' and cluster_vip_provider | default('kube-vip') == 'kube-vip') }}
_doctor_manifests_own: >-
  {{ kube_vip_manifest_dir | default(doctor_manifest_dir) ~ '/kube-vip.yml' if _doctor_manifests_uses_kube_vip | bool
     else keepalived_api_manifest_dir | default(doctor_manifest_dir) ~ '/keepalived-api.yml' }}
_doctor_manifests_results: >-
  {{ [_kube_vip_manifest] if _doctor_manifests_uses_kube_vip | bool
     else [_keepalived_api_manifest, _keepalived_api_config, _keepalived_api_scripts] }}
