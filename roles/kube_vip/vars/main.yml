_kube_vip_templates: "{{ role_path }}/../../templates/kube_vip"

# The image is what reads the environment, so a version in its tag wins.
_kube_vip_release: >-
  {{ kube_vip_image_tag | string | regex_search('^v?[0-9]+[.][0-9]+[.][0-9]+')
     | default(kube_vip_version, true) | string | regex_replace('^v', '') }}

_kube_vip_can_check_health: "{{ _kube_vip_release is match('[0-9]+[.][0-9]+') and _kube_vip_release is version('1.2.0', '>=') }}"
_kube_vip_checks_health: "{{ kube_vip_bgp_enabled | bool and kube_vip_controlplane_enabled | bool and kube_vip_bgp_health_check | bool }}"

_kube_vip_kubernetes: "{{ kube_version | default('') | string | regex_replace('^v', '') }}"

# From Kubernetes 1.29, admin.conf has no rights until kubeadm has reached the API through the virtual IP.
_kube_vip_initialising: >-
  {{ inventory_hostname == groups.kube_control_plane | default(ansible_play_hosts_all, true) | first
     and not _kube_vip_kubelet_config.stat.exists
     and _kube_vip_kubernetes | default('1.29', true) is version('1.29', '>=') }}

_kube_vip_kubeconfig: >-
  {{ kube_vip_admin_conf or ('super-admin.conf' if _kube_vip_initialising | bool else 'admin.conf') }}

_kube_vip_has_secret: >-
  {{ kube_vip_bgp_enabled | bool and (kube_vip_bgp_peerpass is truthy or kube_vip_bgppeers is truthy) }}

_kube_vip_image_variable: "{{ 'keepalived_image' if _kube_vip_provider == 'keepalived' else 'kube_vip_version' }}"

_kube_vip_held_address: "{{ kube_vip_address | default('', true) | lower if kube_vip_controlplane_enabled | bool else '' }}"
_kube_vip_keepalived_addresses:
  - "{{ cluster_vip | default('') if cluster_bootstrap | default(false) | bool and cluster_vip_provider | default('') == 'keepalived' else '' }}"
  - "{{ keepalived_vip | default('', true) | regex_replace('/.*', '') if keepalived_enabled | default(true) | bool else '' }}"

_kube_vip_rules:
  - holds: "{{ kube_vip_arp_enabled | bool != kube_vip_bgp_enabled | bool }}"
    otherwise: Set exactly one of kube_vip_arp_enabled and kube_vip_bgp_enabled.
  - holds: "{{ kube_vip_controlplane_enabled | bool or kube_vip_services_enabled | bool }}"
    otherwise: Set kube_vip_controlplane_enabled, kube_vip_services_enabled or both.
  - holds: "{{ kube_vip_address is truthy or not kube_vip_controlplane_enabled | bool }}"
    otherwise: The control plane needs kube_vip_address.
  - holds: "{{ kube_vip_address | default('', true) is match('(' ~ _kube_vip_address_forms | join('|') ~ ')?$') }}"
    otherwise: kube_vip_address must be one IP address or DNS name, without a prefix length or a port.
  - holds: >-
      {{ kube_vip_cidr | string is match('[0-9]+(, ?[0-9]+)?$')
         and kube_vip_cidr | int <= (32 if kube_vip_address | default('', true) is match('[0-9.]+$') else 128) }}
    otherwise: kube_vip_cidr must be a prefix length without a slash, such as 32 or 128.
  - holds: "{{ _kube_vip_release is match('[0-9]+[.][0-9]+') and _kube_vip_release is version('0.8.0', '>=') }}"
    otherwise: kube_vip_version must be 0.8.0 or later.
  - holds: >-
      {{ not kube_vip_leader_election_enabled | bool
         or (kube_vip_leaseduration | int > kube_vip_renewdeadline | int > 1.2 * kube_vip_retryperiod | int > 0) }}
    otherwise: The lease needs kube_vip_leaseduration > kube_vip_renewdeadline > 1.2 x kube_vip_retryperiod > 0.
  - holds: >-
      {{ not kube_vip_arp_enabled | bool or kube_proxy_remove | default(false) | bool
         or kube_proxy_mode | default('ipvs' if kube_proxy_strict_arp is defined else '') != 'ipvs'
         or kube_proxy_strict_arp | default(false) | bool }}
    otherwise: With kube-proxy in IPVS mode, ARP needs kube_proxy_strict_arp, or every node answers for the address.
  - holds: "{{ not kube_vip_bgp_enabled | bool or kube_vip_bgp_routerid | string is match(_kube_vip_ipv4 ~ '$') }}"
    otherwise: BGP needs kube_vip_bgp_routerid, an IPv4 address that differs on each host.
  - holds: "{{ not kube_vip_bgp_enabled | bool or kube_vip_bgp_peeraddress is truthy or kube_vip_bgppeers is truthy }}"
    otherwise: BGP needs kube_vip_bgp_peeraddress or kube_vip_bgppeers.
  - holds: "{{ not (kube_vip_bgp_enabled | bool and kube_vip_bgp_sourceip and kube_vip_bgp_sourceif) }}"
    otherwise: Set only one of kube_vip_bgp_sourceip and kube_vip_bgp_sourceif.
  - holds: "{{ _kube_vip_can_check_health or not _kube_vip_checks_health }}"
    otherwise: kube_vip_bgp_health_check needs kube_vip_version 1.2.0 or later.
  - holds: "{{ _kube_vip_held_address not in _kube_vip_keepalived_addresses | select | map('lower') | list }}"
    otherwise: >-
      The inventory gives {{ kube_vip_address }} to keepalived too, and two nodes would answer for it.
      Set kube_vip_enabled or kube_vip_controlplane_enabled to false, or give them different addresses.
  - holds: "{{ _kube_vip_held_address not in _kube_vip_pods | map(attribute='keepalived.address') | select | map('lower') | list }}"
    otherwise: >-
      keepalived holds {{ kube_vip_address }} already, and two nodes would answer for it.
      To change to kube-vip, first delete the manifest keepalived-api.yml on every control plane.

_kube_vip_ipv4: '((25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])([.](?=[0-9])|$)){4}'
_kube_vip_address_forms:
  - "{{ _kube_vip_ipv4 }}"
  - '[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*'
  - '[\w.-]*[a-zA-Z][\w.-]*'
