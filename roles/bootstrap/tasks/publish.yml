# For a node whose files the new settings leave as they are.
- name: Note the node's settings
  ansible.builtin.command:
    argv: "{{ bootstrap_kubeadm_files + ['install', bootstrap_record] }}"
    stdin: "{{ lookup('ansible.builtin.template', bootstrap_templates ~ '/kubeadm-files.txt.njk') }}"
    expand_argument_vars: false
  vars:
    pair: ["{{ bootstrap_before }}", "{{ bootstrap_after }}"]
  changed_when: false
  when: "'kubeadm' not in bootstrap_changes | map(attribute='part')"

- name: Publish the cluster's settings
  when: bootstrap_published_parts | length > 0 and inventory_hostname == bootstrap_leader
  block:
    - name: Say that only joins and upgrades are concerned
      ansible.builtin.debug:
        msg: "{{ deployctl_effect }}"
      vars:
        deployctl_effect: store {{ bootstrap_changed | join(', ') or 'the settings' }} in kubeadm's ConfigMaps
      changed_when: true
      when: not bootstrap_is_due

    - name: Update kubeadm's ConfigMaps
      ansible.builtin.command:
        argv: "{{ bootstrap_kubeadm_files + ['publish'] + bootstrap_published_parts | map('regex_replace', '^cluster_|_config$', '') | list }}"
        stdin: "{{ lookup('ansible.builtin.template', bootstrap_templates ~ '/kubeadm-files.txt.njk') }}"
        expand_argument_vars: false
      vars:
        pair: ["{{ bootstrap_before }}", "{{ bootstrap_after }}"]
      register: bootstrap_published
      changed_when: false
      until: bootstrap_published is succeeded
      retries: 5
      delay: "{{ bootstrap_retry_delay }}"

    - name: Note what they were made from
      ansible.builtin.include_tasks: note_applied.yml
      vars:
        bootstrap_parts: "{{ bootstrap_published_parts }}"
