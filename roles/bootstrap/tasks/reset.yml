- name: Confirm
  ansible.builtin.import_tasks: confirm.yml
  vars:
    bootstrap_question: "This deletes Kubernetes and all of its etcd data from {{ ansible_play_hosts | join(', ') }}."
  when: not cluster_confirm | bool

- name: Wipe the host
  ansible.builtin.script:
    cmd: wipe.sh {{ cluster_vip | quote }} delete
  vars:
    deployctl_effect: wipe Kubernetes and its etcd data off the host
    deployctl_point_of_no_return: To bring the host back, run deployctl.cluster.site.
  environment: "{{ bootstrap_environment }}"

- name: Close the firewall
  ansible.builtin.import_tasks: close_firewall.yml
