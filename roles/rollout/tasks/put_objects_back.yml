- name: Note the complaint
  ansible.builtin.set_fact:
    _rollout_failure: "{{ rollout_change }} failed: {{ _rollout_complaint }}"

# Objects that nobody has changed are not to blame.
- name: Put them back
  vars:
    _rollout_is_half_way: "{{ not _rollout_was_settled and _rollout_kept.resources | length > 0 }}"
  when:
    - rollout_applied is changed or rollout_applied is failed or _rollout_is_half_way
    - _rollout_existed and not ansible_check_mode
  block:
    - name: Replace the objects
      kubernetes.core.k8s:
        kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
        definition: "{{ _rollout_kept.resources[0].data.objects | b64decode if _rollout_is_half_way else _rollout_previous }}"
        force: true
      delegate_to: "{{ rollout_api_host }}"
      no_log: true

    - name: See the pods healthy again
      kubernetes.core.k8s_info:
        kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
        api_version: apps/v1
        kind: DaemonSet
        namespace: "{{ rollout_namespace }}"
        name: "{{ rollout_name }}"
      delegate_to: "{{ rollout_api_host }}"
      register: _rollout_daemon_set
      until: _rollout_is_settled or _rollout_daemon_set.attempts | default(1) * 2 > rollout_timeout | int
      retries: "{{ rollout_timeout | int + 1 }}"
      delay: 2

    - name: Drop the kept objects
      kubernetes.core.k8s:
        kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
        kind: Secret
        namespace: "{{ rollout_namespace }}"
        name: "{{ rollout_name }}-previous"
        state: absent
      delegate_to: "{{ rollout_api_host }}"
      no_log: true
      when: _rollout_is_settled

    - name: Note how they are
      ansible.builtin.set_fact:
        _rollout_failure: >-
          {{ _rollout_failure }} The previous objects are back,
          {{ 'and their pods are ready' if _rollout_is_settled else 'but not every pod is ready' }}.

- name: Stop
  ansible.builtin.fail:
    msg: "{{ _rollout_failure }}"
