- name: Say that the check waits for your pod network
  ansible.builtin.debug:
    msg: >-
      The cluster check is skipped, because cluster_pod_network is none.
      Once your pod network is installed, set cluster_check_enabled to true.
  run_once: true
  when: cluster_check_enabled is undefined and cluster_pod_network | default('') == 'none'

- name: Check the cluster
  when: cluster_check_enabled | default(cluster_pod_network | default('') != 'none') | bool
  block:
    - name: Note the host's name as a Node
      ansible.builtin.set_fact:
        _cluster_check_node: "{{ kube_override_hostname | default(inventory_hostname, true) | lower }}"

    - name: Begin on the hosts that take part
      ansible.builtin.include_tasks: begin.yml
