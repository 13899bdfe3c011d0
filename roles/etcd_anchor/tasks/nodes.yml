- name: List the Nodes
  kubernetes.core.k8s_info:
    kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
    kind: Node
  delegate_to: "{{ _etcd_anchor_api_host }}"
  register: _etcd_anchor_nodes

- name: Note their addresses, and which have an anchor
  ansible.builtin.set_fact:
    _etcd_anchor_cluster: "{{ lookup('ansible.builtin.template', _etcd_anchor_templates ~ '/nodes.yml.njk') | from_yaml }}"
