- name: Apply the Service and the anchors
  kubernetes.core.k8s:
    kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
    template: "{{ _etcd_anchor_templates }}/workload.yml.njk"
    apply: true
  delegate_to: "{{ _etcd_anchor_api_host }}"

# Labels are only ever added here: a host that leaves the inventory keeps its anchor until it is removed.
- name: Label the Nodes
  kubernetes.core.k8s:
    kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
    state: patched
    kind: Node
    name: "{{ item }}"
    definition:
      metadata:
        labels: "{{ {_etcd_anchor_node_label: etcd_anchor_namespace} }}"
  loop: "{{ _etcd_anchor_players | reject('in', _etcd_anchor_cluster.anchored) | list }}"
  delegate_to: "{{ _etcd_anchor_api_host }}"
  vars:
    deployctl_point_of_no_return: To take a member out again, run deployctl.cluster.remove-etcd-member.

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

# Counted here, because the DaemonSet looks complete until its controller has seen a new label.
- name: Wait until every member is healthy
  kubernetes.core.k8s_info:
    kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
    api_version: apps/v1
    kind: DaemonSet
    namespace: "{{ etcd_anchor_namespace }}"
    name: "{{ _etcd_anchor_daemonset }}"
  delegate_to: "{{ _etcd_anchor_api_host }}"
  register: _etcd_anchor_rollout
  vars:
    daemonset: "{{ _etcd_anchor_rollout.resources[0] }}"
    expected: "{{ _etcd_anchor_players | union(_etcd_anchor_cluster.anchored) | length }}"
  until:
    - _etcd_anchor_rollout.resources | default([]) is truthy
    - daemonset.status.observedGeneration | default(0) == daemonset.metadata.generation
    - daemonset.status.updatedNumberScheduled | default(0) >= expected | int
    - daemonset.status.numberAvailable | default(0) >= expected | int
  retries: "{{ _etcd_anchor_polls }}"
  delay: "{{ _etcd_anchor_poll_seconds }}"
  when: etcd_anchor_wait_timeout | int > 0 and not ansible_check_mode
