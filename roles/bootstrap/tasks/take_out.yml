# First, while the member can still vote for its own removal. etcd refuses one that would cost quorum.
- name: Remove the etcd member
  ansible.builtin.script:
    cmd: >-
      remove-etcd-member.sh {{ bootstrap_leader_url }} {{ bootstrap_leader | quote }} {{ inventory_hostname | quote }}
      {{ bootstrap_host.address | default('') | quote }}
  delegate_to: "{{ bootstrap_leader }}"
  vars:
    deployctl_effect: remove the host's member from etcd
    deployctl_point_of_no_return: To bring the host back, run deployctl.cluster.site.
  throttle: 1
  register: bootstrap_member_removal
  changed_when: "'removed' in bootstrap_member_removal.stdout"
  until: bootstrap_member_removal is succeeded
  retries: "{{ bootstrap_retries }}"
  delay: "{{ bootstrap_retry_delay }}"
  when: bootstrap_has_cluster | bool and bootstrap_is_control_plane

# The Node goes before the host's record of the attempt, so that a run killed in between does both again.
- name: Stop kubelet, which would register the Node again
  ansible.builtin.systemd_service:
    name: kubelet
    state: stopped
  when: bootstrap_host.state | default('fresh') != 'fresh'

- name: Delete the Node
  ansible.builtin.command: "{{ bootstrap_kubectl }} delete node --ignore-not-found {{ inventory_hostname | quote }}"
  delegate_to: "{{ bootstrap_leader }}"
  register: bootstrap_node_removal
  changed_when: "'deleted' in bootstrap_node_removal.stdout"
  until: bootstrap_node_removal is succeeded
  retries: "{{ bootstrap_retries }}"
  delay: "{{ bootstrap_retry_delay }}"
  when: bootstrap_has_cluster | bool

- name: Wipe the host
  ansible.builtin.script:
    cmd: wipe.sh {{ cluster_vip | quote }} {{ bootstrap_wipe_mode }}
  vars:
    deployctl_effect: wipe Kubernetes and its etcd data off the host
    deployctl_point_of_no_return: To bring the host back, run deployctl.cluster.site.
  when: bootstrap_host.state | default('fresh') != 'fresh'
