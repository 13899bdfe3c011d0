- name: Create the namespace and store the configuration
  kubernetes.core.k8s:
    kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
    template: "{{ _keepalived_templates }}/secret.yml.njk"
    hidden_fields: [data]
  delegate_to: "{{ _keepalived_api_host }}"

- name: Apply the DaemonSet
  kubernetes.core.k8s:
    kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
    definition: "{{ lookup('ansible.builtin.template', _keepalived_templates ~ '/workload.yml.njk') }}"
    apply: true
  delegate_to: "{{ _keepalived_api_host }}"
  register: rollout_applied
