# In rounds that double in length. Between them, a pod that will never start ends the wait.
- name: Wait until every pod is the new one, and ready
  kubernetes.core.k8s_info:
    kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
    api_version: apps/v1
    kind: DaemonSet
    namespace: "{{ rollout_namespace }}"
    name: "{{ rollout_name }}"
  delegate_to: "{{ rollout_api_host }}"
  register: _rollout_daemon_set
  until: _rollout_is_settled or _rollout_daemon_set.attempts | default(1) * 2 > _rollout_round | int
  retries: "{{ _rollout_round | int }}"
  delay: 2

- name: See why they are not
  when: not _rollout_is_settled
  block:
    - name: Read the pods
      kubernetes.core.k8s_info:
        kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
        kind: Pod
        namespace: "{{ rollout_namespace }}"
        label_selectors: ["{{ rollout_selector }}"]
      delegate_to: "{{ rollout_api_host }}"
      register: _rollout_pods

    - name: Count the time
      ansible.builtin.set_fact:
        _rollout_waited: "{{ _rollout_waited | int + _rollout_round | int }}"

    - name: Give up on them
      ansible.builtin.fail:
        msg: "{{ troubles | map(attribute='text') | join(' ') or 'Not every node has a new pod that is ready.' }}"
      vars:
        troubles: "{{ lookup('ansible.builtin.template', _rollout_templates ~ '/troubles.yml.njk') | from_yaml }}"
      when: _rollout_waited | int >= rollout_timeout | int or troubles | selectattr('is_hopeless') | list | length > 0

    - name: Wait on
      ansible.builtin.include_tasks: await_pods.yml
