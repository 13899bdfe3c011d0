- name: Count these settings as applied
  ansible.builtin.set_fact:
    bootstrap_applied: "{{ bootstrap_applied | combine(bootstrap_asked | dict2items | selectattr('key', 'in', bootstrap_parts) | items2dict) }}"

- name: Store them in the cluster
  ansible.builtin.command:
    cmd: "{{ bootstrap_kubectl }} apply --server-side --force-conflicts --filename -"
    stdin: "{{ config_map | to_json }}"
  vars:
    config_map:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: cluster-bootstrap, namespace: kube-system}
      data: {settings: "{{ bootstrap_applied | to_yaml }}"}
  changed_when: false
