- name: Let root on the control planes use kubectl
  ansible.builtin.shell: mkdir -p /root/.kube && ln -s /etc/kubernetes/admin.conf /root/.kube/config
  args:
    creates: /root/.kube/config
  when: bootstrap_is_control_plane

# Without a control plane among the hosts of this run, nothing can speak for the cluster.
- name: Finish through the leader
  when: bootstrap_leader in ansible_play_hosts
  block:
    - name: Route the pod network
      ansible.builtin.include_tasks: routed_network.yml
      vars:
        bootstrap_awaited_nodes: "{{ ansible_play_hosts }}"
      when: cluster_pod_network == 'routed'

    - name: Apply the pod network's manifest
      kubernetes.core.k8s:
        kubeconfig: /etc/kubernetes/admin.conf
        definition: "{{ lookup('ansible.builtin.file', cluster_pod_network_manifest) }}"
        apply: true
        server_side_apply: {field_manager: deployctl}
      when: inventory_hostname == bootstrap_leader and cluster_pod_network == 'manifest'

    - name: Fetch the administrator's kubeconfig
      ansible.builtin.import_tasks: kubeconfig.yml

    - name: Wait for the nodes to be Ready
      ansible.builtin.command: >-
        {{ bootstrap_kubectl }} wait --for=condition=Ready --timeout=20s nodes
        {{ ansible_play_hosts | map('quote') | join(' ') }}
      register: bootstrap_ready
      changed_when: false
      until: bootstrap_ready is succeeded
      retries: "{{ cluster_timeout | int // 20 }}"
      delay: "{{ bootstrap_retry_delay }}"
      when: inventory_hostname == bootstrap_leader and cluster_pod_network != 'none'
