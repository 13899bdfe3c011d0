- name: Apply the Service and the anchors
  kubernetes.core.k8s:
    kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
    template: "{{ _etcd_anchor_templates }}/workload.yml.njk"
    apply: true
  delegate_to: "{{ _etcd_anchor_api_host }}"
  register: rollout_applied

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
