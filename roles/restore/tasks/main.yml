- name: Check the file and the hosts
  ansible.builtin.import_tasks: check.yml

- name: Say what is to come
  ansible.builtin.debug:
    msg: "{{ deployctl_effect }}"
  vars:
    deployctl_effect: >-
      {{ 'stop the control plane and rebuild it from the backup of ' ~ _restore_taken if bootstrap_is_control_plane else 'restart kubelet' }}
  changed_when: true
  when: bootstrap_is_control_plane or bootstrap_is_member

- name: Confirm
  ansible.builtin.import_role:
    name: bootstrap
    tasks_from: confirm
  vars:
    bootstrap_question: "This stops the API, and takes the cluster back to {{ _restore_taken }}. All that was written since is lost."
  when: not cluster_confirm | bool and not ansible_check_mode

- name: Restore the cluster
  any_errors_fatal: true
  environment: "{{ _restore_environment }}"
  when: deployctl_planning is defined or not ansible_check_mode
  block:
    - name: Make the new data while the old control plane runs on
      ansible.builtin.include_tasks: stage.yml
      when: bootstrap_is_control_plane and not _restore_is_in_place | bool

    - name: Replace the control plane
      ansible.builtin.include_tasks: replace.yml
      when: bootstrap_is_control_plane and not _restore_is_in_place | bool

    - name: Bring the cluster up
      ansible.builtin.include_tasks: start.yml
      when: bootstrap_is_control_plane or bootstrap_is_member
