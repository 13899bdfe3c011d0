- name: Have kubeadm check the settings, and make the files that follow from them
  ansible.builtin.command:
    argv: "{{ bootstrap_kubeadm_files + ['compare'] }}"
    stdin: "{{ lookup('ansible.builtin.template', bootstrap_templates ~ '/kubeadm-files.txt.njk') }}"
    expand_argument_vars: false
  vars:
    pair: ["{{ bootstrap_before }}", "{{ bootstrap_after }}"]
  register: bootstrap_kubeadm_verdict
  changed_when: false
  failed_when: false
  check_mode: false

- name: Stop if kubeadm refuses them
  ansible.builtin.fail:
    msg: "No node was changed, because {{ bootstrap_changed | join(', ') }} cannot be applied: {{ bootstrap_kubeadm_verdict.stderr }}"
  when: bootstrap_kubeadm_verdict.rc != 0

- name: Take the files that are due
  vars:
    due: "{{ bootstrap_kubeadm_verdict.stdout | from_yaml }}"
  block:
    - name: Show them  # noqa: risky-file-permissions
      ansible.builtin.copy:
        dest: "{{ item.key }}"
        content: "{{ item.value }}"
      loop: "{{ due.texts | default({}, true) | dict2items }}"
      loop_control:
        label: "{{ item.key }}"
      check_mode: true

    - name: List them
      ansible.builtin.set_fact:
        bootstrap_changes: "{{ bootstrap_changes + [change] }}"
      vars:
        change:
          part: kubeadm
          settings: "{{ bootstrap_changed or ['what the inventory no longer sets'] }}"
          files: "{{ due.files + [bootstrap_record, bootstrap_folder ~ '/patches', bootstrap_folder ~ '/manifests'] }}"
          services: "{{ ['kubelet'] if '/var/lib/kubelet/config.yaml' in due.files else [] }}"
          images: "{{ due.images }}"
      when: due.files | length > 0
