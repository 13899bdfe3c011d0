- name: Hold it with kube-vip
  ansible.builtin.include_role:
    name: kube_vip
  vars:
    kube_vip_enabled: true
    kube_vip_address: "{{ cluster_vip }}"
    kube_vip_controlplane_enabled: true
    kube_vip_interface: "{{ 'lo' if bootstrap_uses_bgp | bool else bootstrap_host.interface }}"
    kube_vip_arp_enabled: "{{ not bootstrap_uses_bgp | bool }}"
    kube_proxy_strict_arp: true
  when: cluster_vip_provider == 'kube-vip'

- name: Hold it with keepalived
  ansible.builtin.include_role:
    name: keepalived
    tasks_from: api_vip
  vars:
    keepalived_api_vip: "{{ cluster_vip }}"
    keepalived_api_interface: "{{ bootstrap_host.interface }}"
    keepalived_api_port: "{{ kube_apiserver_port }}"
  when: cluster_vip_provider == 'keepalived'
