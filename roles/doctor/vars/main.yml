_doctor_name_prefix: '^(.*[./])?(doctor_)?'
_doctor_environment:
  PATH: /usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/opt/bin
  LC_ALL: C
  CONFIG_DIR: "{{ doctor_config_dir }}"
  MANIFEST_DIR: "{{ doctor_manifest_dir }}"

_doctor_control_planes: "{{ groups.kube_control_plane | default([]) }}"
_doctor_nodes: "{{ (_doctor_control_planes + groups.kube_node | default([])) | unique }}"

# What the survey found on each host that it reached.
_doctor_surveys: "{{ groups.all | map('extract', hostvars) | map(attribute='doctor_survey', default={}) | select | list }}"

_doctor_is_bootstrapped: "{{ cluster_bootstrap | default(false) | bool and inventory_hostname in _doctor_nodes }}"
_doctor_api_vip: >-
  {{ cluster_vip if cluster_bootstrap | default(false) | bool
     else kube_vip_address | default('', true) if kube_vip_enabled | default(false) | bool
     else keepalived_api_vip | default('') }}
_doctor_workload_vip: "{{ keepalived_vip | default('') if keepalived_enabled | default(true) | bool else '' }}"
_doctor_vips: "{{ [_doctor_api_vip, _doctor_workload_vip] | map('regex_replace', '/.*', '') | list }}"

_doctor_failure: >-
  {{ [ansible_failed_result.msg | default(''), ansible_failed_result.stderr | default('')] | select | join(' ') }}
