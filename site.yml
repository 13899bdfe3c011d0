# Each part is played where the inventory switches it on. See inventories/sample.
- name: Build the cluster
  hosts: kube_control_plane:kube_node
  become: true
  gather_facts: false
  vars:
    deployctl_repeatable: true
  tags: [bootstrap]
  tasks:
    - name: Bootstrap
      ansible.builtin.include_role:
        name: bootstrap
      when: cluster_bootstrap | default(false) | bool

- name: Announce the API server's address with kube-vip
  hosts: kube_control_plane
  become: true
  gather_facts: false
  vars:
    deployctl_repeatable: true
  tags: [kube_vip]
  roles:
    - role: kube_vip
      when:
        - kube_vip_enabled | default(false) | bool
        # The bootstrap has then played this role already.
        - not (cluster_bootstrap | default(false) | bool and cluster_vip_provider | default('kube-vip') == 'kube-vip')
        # Or it holds this very address with keepalived, and kube-vip has no other job.
        - >-
          not (cluster_bootstrap | default(false) | bool and kube_vip_address | default('') == cluster_vip
          and not kube_vip_services_enabled | default(false) | bool)

- name: Provide local volumes
  hosts: kube_control_plane:kube_node
  become: true
  gather_facts: false
  vars:
    deployctl_repeatable: true
  tags: [local_volumes]
  roles:
    - role: local_volumes
      when: local_volumes_enabled | default(local_volume_provisioner_enabled) | default(false) | bool

- name: Hold a virtual IP for workloads with keepalived
  hosts: kube_control_plane
  become: true
  gather_facts: false
  vars:
    deployctl_repeatable: true
  tags: [keepalived]
  roles:
    - role: keepalived
      when: keepalived_enabled | default(keepalived_vip is defined) | bool

- name: Keep an etcd cluster for workloads
  hosts: kube_control_plane:kube_node
  become: true
  gather_facts: false
  vars:
    deployctl_repeatable: true
  tags: [etcd_anchor]
  tasks:
    - name: Anchor etcd
      ansible.builtin.include_role:
        name: etcd_anchor
      when: etcd_anchor_enabled | default(false) | bool

- name: Prove that the cluster works
  hosts: kube_control_plane:kube_node
  become: true
  gather_facts: false
  vars:
    deployctl_repeatable: true
  tags: [cluster_check]
  tasks:
    - name: Check
      ansible.builtin.include_role:
        name: cluster_check
      when: cluster_check_enabled | default(cluster_bootstrap) | default(false) | bool
