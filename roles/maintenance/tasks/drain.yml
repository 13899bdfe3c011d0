- name: Note that the API's address has just left this node
  ansible.builtin.set_fact:
    _maintenance_moved: "{{ now().timestamp() | int }}"
  when: _rollout_node.is_holder

- name: Empty the node
  environment: "{{ bootstrap_environment }}"
  delegate_to: "{{ bootstrap_leader }}"
  block:
    # A task of its own, so that no pod moves to another node of the same batch.
    - name: Cordon the node
      ansible.builtin.script:
        cmd: drain.sh cordon {{ inventory_hostname | quote }}
      vars:
        deployctl_effect: cordon {{ inventory_hostname }}

    # kube-proxy takes 30 s to notice that its connection went with the address, and till then would send requests to evicted pods.
    - name: Drain the node
      ansible.builtin.script:
        cmd: drain.sh drain {{ inventory_hostname | quote }} {{ cluster_drain_timeout | int }} {{ cluster_drain_force | bool | lower }} {{ wait }}
      vars:
        moved: "{{ ansible_play_hosts | map('extract', hostvars) | map(attribute='_maintenance_moved', default=0) | map('int') | max }}"
        wait: "{{ [0, moved | int + 35 - now().timestamp() | int] | max }}"
        deployctl_effect: drain {{ inventory_hostname }}
