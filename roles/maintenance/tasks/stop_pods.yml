# `maintenance_pods` has patterns for names in kube-system. A kubelet that runs starts their containers again.
- name: Stop the pods' containers
  ansible.builtin.script:
    cmd: stop-pods.sh {{ maintenance_pods | join('|') | quote }}
  environment: "{{ bootstrap_environment }}"
  vars:
    deployctl_effect: stop the containers of {{ maintenance_pods | join(', ') }}
  when: maintenance_pods | length > 0
