- name: Roll out the anchors, and wait until every member is healthy
  ansible.builtin.include_role:
    name: rollout
    tasks_from: daemon_set
  vars:
    rollout_name: "{{ _etcd_anchor_daemonset }}"
    rollout_namespace: "{{ etcd_anchor_namespace }}"
    rollout_objects: [{kind: Service, name: "{{ etcd_anchor_name }}"}, {kind: ConfigMap, name: "{{ _etcd_anchor_daemonset }}"}]
    rollout_selector: app.kubernetes.io/instance={{ etcd_anchor_name }}
    # Counted here, because the DaemonSet looks complete until its controller has seen a new label.
    rollout_pods: "{{ _etcd_anchor_players | union(_etcd_anchor_cluster.anchored | difference(_etcd_anchor_cluster.down)) | length }}"
    rollout_down: "{{ _etcd_anchor_cluster.anchored | intersect(_etcd_anchor_cluster.down) | length }}"
    rollout_timeout: "{{ etcd_anchor_wait_timeout }}"
    rollout_api_host: "{{ _etcd_anchor_api_host }}"
    rollout_change: etcd_anchor_*
    rollout_role: etcd_anchor
    rollout_work: objects

- name: Publish a client certificate for workloads
  when: deployctl_planning is defined or not ansible_check_mode
  no_log: true
  block:
    - name: Read the client certificate
      ansible.builtin.slurp:
        src: "{{ etcd_anchor_config_dir }}/{{ item }}"
      loop: [tls/client-ca.crt, ca/workload.crt, ca/workload.key]
      register: _etcd_anchor_client

    - name: Store it in a Secret
      kubernetes.core.k8s:
        kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
        definition:
          apiVersion: v1
          kind: Secret
          type: kubernetes.io/tls
          metadata: {name: "{{ etcd_anchor_name }}-client", namespace: "{{ etcd_anchor_namespace }}"}
          data: "{{ dict(['ca.crt', 'tls.crt', 'tls.key'] | zip(_etcd_anchor_client.results | map(attribute='content'))) }}"
      delegate_to: "{{ _etcd_anchor_api_host }}"
      diff: false
