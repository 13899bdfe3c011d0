- name: Uncordon the node, unless it was cordoned before
  ansible.builtin.script:
    cmd: drain.sh uncordon {{ inventory_hostname | quote }}
  environment: "{{ bootstrap_environment }}"
  delegate_to: "{{ bootstrap_leader }}"
  vars:
    deployctl_effect: uncordon {{ inventory_hostname }}
