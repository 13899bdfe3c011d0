# The DaemonSet's controller replaces one pod at a time, and halts at one that fails. This sees that, and puts the objects back.
- name: Read the objects as they are
  kubernetes.core.k8s_info:
    kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
    api_version: "{{ item.api_version | default('v1') }}"
    kind: "{{ item.kind }}"
    namespace: "{{ rollout_namespace }}"
    name: "{{ item.name }}"
  loop: "{{ rollout_objects + [{'api_version': 'apps/v1', 'kind': 'DaemonSet', 'name': rollout_name}] }}"
  delegate_to: "{{ rollout_api_host }}"
  register: _rollout_objects
  no_log: "{{ item.kind == 'Secret' }}"

- name: Look for the objects that last worked
  kubernetes.core.k8s_info:
    kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
    kind: Secret
    namespace: "{{ rollout_namespace }}"
    name: "{{ rollout_name }}-previous"
  delegate_to: "{{ rollout_api_host }}"
  register: _rollout_kept
  no_log: true

- name: Forget an earlier DaemonSet's change
  ansible.builtin.set_fact:
    rollout_applied: {changed: false, failed: true}

- name: Change the DaemonSet, or put it back
  any_errors_fatal: false
  vars:
    found: "{{ _rollout_objects.results | map(attribute='resources', default=[]) | flatten }}"
    _rollout_existed: "{{ found | selectattr('kind', 'eq', 'DaemonSet') | list | length > 0 }}"
    _rollout_was_settled: >-
      {{ _rollout_existed and found[-1].status.observedGeneration | default(0) == found[-1].metadata.generation
         and found[-1].status.updatedNumberScheduled | default(0) >= found[-1].status.desiredNumberScheduled - rollout_down | int
         and found[-1].status.numberAvailable | default(0) >= found[-1].status.desiredNumberScheduled - rollout_down | int }}
    _rollout_previous: "{{ lookup('ansible.builtin.template', _rollout_templates ~ '/previous.yml.njk') }}"
  block:
    - name: Do the work
      ansible.builtin.include_role:
        name: "{{ rollout_role }}"
        tasks_from: "{{ rollout_work }}"

    # For a run that follows a killed one, and finds the DaemonSet half way.
    - name: Keep the objects that worked
      kubernetes.core.k8s:
        kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
        definition:
          apiVersion: v1
          kind: Secret
          metadata: {name: "{{ rollout_name }}-previous", namespace: "{{ rollout_namespace }}"}
          data: {objects: "{{ _rollout_previous | b64encode }}"}
      delegate_to: "{{ rollout_api_host }}"
      no_log: true
      when: rollout_applied is changed and _rollout_was_settled and rollout_timeout | int > 0

    - name: See the change through
      ansible.builtin.import_tasks: see_through.yml
      when:
        - rollout_applied is changed or _rollout_kept.resources | length > 0
        - rollout_timeout | int > 0 and not ansible_check_mode

    - name: Drop the kept objects
      kubernetes.core.k8s:
        kubeconfig: "{{ cluster_kubeconfig | default(omit) }}"
        kind: Secret
        namespace: "{{ rollout_namespace }}"
        name: "{{ rollout_name }}-previous"
        state: absent
      delegate_to: "{{ rollout_api_host }}"
      no_log: true
      when:
        - _rollout_kept.resources | length > 0 or rollout_applied is changed and _rollout_was_settled
        - rollout_timeout | int > 0 and not ansible_check_mode
  rescue:
    - name: Put the objects back
      ansible.builtin.import_tasks: put_objects_back.yml

# Outside the block, since there is nothing to put back.
- name: See an unchanged DaemonSet healthy
  ansible.builtin.import_tasks: see_through.yml
  vars:
    _rollout_existed: true
  when:
    - rollout_applied is not changed and _rollout_kept.resources | length == 0
    - rollout_timeout | int > 0 and not ansible_check_mode
