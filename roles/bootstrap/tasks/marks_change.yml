# First, so that a run that is killed leaves no mark that nobody owns.
- name: Claim the new labels and taints
  ansible.builtin.command: >-
    {{ bootstrap_kubectl }} annotate node {{ inventory_hostname | quote }} --overwrite
    cluster-bootstrap/managed={{ bootstrap_managed | combine(bootstrap_managed_before, list_merge='append_rp') | to_json | quote }}
  delegate_to: "{{ bootstrap_leader }}"
  changed_when: false

- name: Set the labels and taints
  ansible.builtin.command: "{{ bootstrap_kubectl }} {{ item.verb }} node {{ inventory_hostname | quote }} --overwrite {{ item.change | quote }}"
  loop: "{{ bootstrap_marks }}"
  loop_control:
    label: "{{ item.change }}"
  delegate_to: "{{ bootstrap_leader }}"
  vars:
    deployctl_effect: "{{ item.verb }} the Node with {{ item.change }}"
  changed_when: true

- name: See that the cluster's DNS has somewhere left to run
  ansible.builtin.shell: >-
    sleep 3; {{ bootstrap_kubectl }} --request-timeout=0 --namespace kube-system rollout status deployment --selector k8s-app=kube-dns
    --timeout={{ cluster_timeout | int }}s
  delegate_to: "{{ bootstrap_leader }}"
  changed_when: false
  when: bootstrap_marks | selectattr('change', 'search', ':NoExecute$') | list | length > 0
