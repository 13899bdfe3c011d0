kube_vip_address: ""
kube_vip_cidr: "{{ 128 if ':' in kube_vip_address | default('', true) else 32 }}"
kube_vip_interface: ""
kube_vip_services_interface: ""
kube_vip_dns_mode: first
kube_vip_ddns_enabled: false
kube_vip_node_name: "{{ kube_override_hostname | default(inventory_hostname, true) }}"

kube_vip_controlplane_enabled: false
kube_vip_cp_detect: false
kube_vip_services_enabled: false
kube_vip_enableServicesElection: false
kube_vip_svc_leasename: plndr-svcs-lock
kube_vip_enable_node_labeling: false
kube_vip_lb_enable: false
kube_vip_lb_fwdmethod: local

kube_vip_arp_enabled: false
kube_vip_leader_election_enabled: "{{ kube_vip_arp_enabled }}"
kube_vip_leasename: plndr-cp-lock
# A holder that is cut off keeps the address for one retry and two deadlines: one to renew, and one to release the Lease.
# With kube-vip's own 15, 10 and 2 that outlasts the Lease, and a fail-over can take more than 20 seconds.
kube_vip_leaseduration: "{{ _kube_vip_running.leaseduration | default(14) | int }}"
kube_vip_renewdeadline: "{{ _kube_vip_running.renewdeadline | default([6, kube_vip_leaseduration | int * 2 // 3] | min) | int }}"
kube_vip_retryperiod: "{{ _kube_vip_running.retryperiod | default(1) | int }}"

kube_vip_bgp_enabled: false
kube_vip_bgp_routerid: ""
kube_vip_local_as: 65000
kube_vip_bgp_peeraddress: ""
kube_vip_bgp_peeras: 65000
kube_vip_bgp_peerpass: ""
kube_vip_bgppeers: []
kube_vip_bgp_sourceip: ""
kube_vip_bgp_sourceif: ""
kube_vip_bgp_health_check: >-
  {{ _kube_vip_can_check_health
     and ((_kube_vip_running.health_check is defined) if (_kube_vip_running.bgp is defined) else cluster_bootstrap | default(false) | bool) }}

kube_vip_metrics_enabled: false
kube_vip_metrics_port: 2112

kube_vip_version: "{{ _kube_vip_running.version | default('1.2.3') }}"
kube_vip_image_repo: ghcr.io/kube-vip/kube-vip{{ '-iptables' if kube_vip_lb_fwdmethod == 'masquerade' else '' }}
kube_vip_image_tag: v{{ kube_vip_version | string | regex_replace('^v', '') }}

kube_vip_admin_conf: ""
kube_vip_config_dir: "{{ kube_config_dir | default('/etc/kubernetes') }}"
kube_vip_manifest_dir: "{{ kube_manifest_dir | default(kube_vip_config_dir ~ '/manifests') }}"
