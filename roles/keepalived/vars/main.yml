_keepalived_templates: "{{ role_path }}/../../templates/keepalived"
_keepalived_api_host: >-
  {{ cluster_api_host | default(bootstrap_leader)
     | default(groups.kube_control_plane | default([]) | reject('in', ansible_play_hosts_all | difference(ansible_play_hosts)) | first)
     | default(groups.kube_control_plane | default(ansible_play_hosts_all, true) | first) }}

# The two uses of the role. The templates and the rules read one of them as `_keepalived_instance`.
_keepalived_for_workloads:
  prefix: keepalived
  name: VI_1
  vip: "{{ keepalived_vip | default('', true) }}"
  interface: "{{ keepalived_interface | default('', true) }}"
  vrid: "{{ keepalived_vrid }}"
  password: "{{ keepalived_password | default('', true) | string }}"
  peers: "{{ keepalived_unicast_peers }}"
  health_check: "{{ keepalived_health_check }}"
_keepalived_for_api:
  prefix: keepalived_api
  name: API
  vip: "{{ keepalived_api_vip }}"
  interface: "{{ keepalived_api_interface }}"
  vrid: "{{ keepalived_api_vrid }}"
  password: "{{ keepalived_api_password | default('', true) | string }}"
  peers: "{{ keepalived_api_unicast_peers }}"
  health_check: "{{ keepalived_api_health_check }}"

_keepalived_address: "{{ _keepalived_instance.vip.split('/')[0] | lower }}"
_keepalived_is_ipv6: "{{ ':' in _keepalived_instance.vip }}"
_keepalived_address_form: >-
  {{ '[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:]*' if _keepalived_is_ipv6 | bool
     else '((25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])([.](?=[0-9])|$)){4}' }}

# VRRP carries eight characters.
_keepalived_password: "{{ _keepalived_instance.password[:8] }}"

_keepalived_dependency: "{{ keepalived_pod_dependency[atmosphere_network_backend | default('')] | default([]) }}"
_keepalived_node_labels: "{{ keepalived_node_selector.items() | map('join', '=') | list }}"

_keepalived_config: "{{ lookup('ansible.builtin.template', _keepalived_templates ~ '/keepalived.conf.njk') }}"
_keepalived_scripts:
  wait-for-ip.sh: "{{ lookup('ansible.builtin.template', _keepalived_templates ~ '/wait-for-ip.sh.njk') }}"
  start.sh: "{{ lookup('ansible.builtin.template', _keepalived_templates ~ '/start.sh.njk') }}"
  health.sh: "{{ _keepalived_instance.health_check or 'exit 0' }}\n"
# On the pod, so that a change of configuration restarts it.
_keepalived_checksum: "{{ (_keepalived_config ~ _keepalived_scripts.values() | join) | hash('sha256') }}"

_keepalived_api_addresses:
  - "{{ cluster_vip | default('') if cluster_bootstrap | default(false) | bool else '' }}"
  - "{{ kube_vip_address | default('', true) if kube_vip_enabled | default(false) | bool and kube_vip_controlplane_enabled | default(false) | bool else '' }}"
  - "{{ keepalived_api_vip | default('', true) | regex_replace('/.*', '') }}"

_keepalived_rules:
  - holds: >-
      {{ _keepalived_address is match(_keepalived_address_form ~ '$')
         and _keepalived_instance.vip is match('[^/]+(/[0-9]{1,3})?$') }}
    otherwise: "{{ _keepalived_instance.prefix }}_vip must be an IP address, with or without a prefix length."
  - holds: "{{ _keepalived_instance.interface is match('[a-zA-Z0-9_.@-]{1,15}$') }}"
    otherwise: "{{ _keepalived_instance.prefix }}_interface must be the name of a network interface."
  - holds: "{{ 1 <= _keepalived_instance.vrid | int <= 255 }}"
    otherwise: "{{ _keepalived_instance.prefix }}_vrid must be from 1 to 255."
  - holds: >-
      {{ keepalived_vip is undefined or keepalived_api_vip is undefined or keepalived_vrid | int != keepalived_api_vrid | int
         or keepalived_interface | default('') != keepalived_api_interface | default('') }}
    otherwise: keepalived_vrid and keepalived_api_vrid must differ on one network.
  - holds: "{{ _keepalived_instance.name == 'API' or _keepalived_address not in _keepalived_api_addresses | select | map('lower') | list }}"
    otherwise: "{{ _keepalived_address }} is the API server's address, and two nodes would answer for it. Give keepalived_vip another."
  - holds: "{{ _keepalived_instance.peers | reject('match', _keepalived_address_form ~ '$') | list | length == 0 }}"
    otherwise: "{{ _keepalived_instance.prefix }}_unicast_peers must be addresses of the same family as the virtual IP."
  - holds: "{{ _keepalived_instance.name == 'API' or _keepalived_is_ipv6 | bool or _keepalived_password is truthy }}"
    otherwise: keepalived_password is required.
  - holds: "{{ _keepalived_password is not search('[^ -~]|[\\x22\\x5c]') }}"
    otherwise: "{{ _keepalived_instance.prefix }}_password must start with printable ASCII other than a double quote or backslash."
  - holds: "{{ _keepalived_instance.name == 'API' or _keepalived_dependency is falsy or keepalived_entrypoint_image is truthy }}"
    otherwise: Waiting for the network backend's pod needs keepalived_entrypoint_image. To start without it, empty keepalived_pod_dependency.
