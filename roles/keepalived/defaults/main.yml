keepalived_vrid: 51
keepalived_unicast_peers: []
keepalived_health_check: ""
keepalived_namespace: openstack
keepalived_node_selector:
  openstack-control-plane: enabled
keepalived_tolerations:
  - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
  - {key: node-role.kubernetes.io/master, operator: Exists, effect: NoSchedule}
keepalived_interface_timeout: 300
keepalived_wait_timeout: 300

keepalived_image_repository: "{{ _keepalived_running.repository | default('ghcr.io/vexxhost') }}"
keepalived_image_tag: "{{ _keepalived_running.tag | default('latest@sha256:b794c04706ec6914fc3635e23c9d6a95351dec4c0d320eb83ae5a781b791e30d') }}"
keepalived_image: "{{ keepalived_image_repository }}/keepalived:{{ keepalived_image_tag }}"
keepalived_entrypoint_image: ""
keepalived_pod_dependency:
  openvswitch:
    - {requireSameNode: true, labels: {application: neutron, component: neutron-ovs-agent}}
  ovn:
    - {requireSameNode: true, labels: {application: ovn, component: ovn-controller}}

keepalived_api_vrid: 52
keepalived_api_port: "{{ kube_apiserver_port | default(6443) }}"
keepalived_api_password: ""
keepalived_api_unicast_peers: []
keepalived_api_health_check: grep -qs ':{{ '%04X' | format(keepalived_api_port | int) }} [0:]* 0A' /proc/net/tcp /proc/net/tcp6
keepalived_api_config_dir: "{{ kube_config_dir | default('/etc/kubernetes') }}/keepalived-api"
keepalived_api_manifest_dir: "{{ kube_manifest_dir | default(kube_config_dir | default('/etc/kubernetes') ~ '/manifests') }}"
