- name: Store the settings in the cluster
  ansible.builtin.command:
    cmd: "{{ bootstrap_kubectl }} apply --server-side --force-conflicts --filename -"
    stdin: "{{ config_map | to_json }}"
  vars:
    config_map:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: cluster-bootstrap, namespace: kube-system}
      data: {settings: "{{ bootstrap_stored | to_yaml }}"}
  register: bootstrap_storing
  changed_when: false
  until: bootstrap_storing is succeeded
  retries: 5
  delay: "{{ bootstrap_retry_delay }}"
