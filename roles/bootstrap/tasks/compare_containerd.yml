- name: Compare containerd's configuration  # noqa: no-handler
  vars:
    wanted: "{{ lookup('ansible.builtin.template', bootstrap_templates ~ '/containerd.toml.njk') }}"
    lines: "{{ wanted.splitlines() | symmetric_difference(bootstrap_node.containerd_config.splitlines()) }}"
    keys: "{{ lines | select('match', '  [^ ]+ = ') | map('trim') | map('regex_replace', ' .*', '') | unique | sort }}"
    names: >-
      {{ (keys | map('regex_replace', '^', 'cluster_containerd_cri_settings.')
          | map('replace', 'cluster_containerd_cri_settings.sandbox_image', 'cluster_pause_version') | list
          if bootstrap_node.containerd_config else []) or ["containerd's configuration"] }}
  when: bootstrap_containerd_config is changed
  block:
    - name: Have containerd read it
      ansible.builtin.command:
        argv: [sh, -ec, 'file=$(mktemp); trap "rm $file" EXIT; cat >"$file"; containerd --config "$file" config dump']
        stdin: "{{ wanted }}"
        expand_argument_vars: false
      register: bootstrap_containerd_verdict
      changed_when: false
      failed_when: false
      check_mode: false

    # 127: the program is lost, and comes with this change.
    - name: Stop if it cannot
      ansible.builtin.fail:
        msg: No node was changed, because containerd refuses {{ names | join(', ') }}. It says {{ bootstrap_containerd_verdict.stderr | to_json }}
      when: bootstrap_containerd_verdict.rc not in [0, 127]

    # It passes over a key that it does not know, and then leaves that out of its dump.
    - name: Stop if it ignores a new setting
      ansible.builtin.fail:
        msg: >-
          No node was changed, because containerd on {{ inventory_hostname }} does not know
          {{ ignored | map('regex_replace', '^', 'cluster_containerd_cri_settings.') | join(', ') }}. Correct the name, or remove it.
      vars:
        known: "{{ bootstrap_containerd_verdict.stdout | regex_findall('[A-Za-z0-9_]+') + ['sandbox_image'] }}"
        ignored: "{{ keys | select('in', cluster_containerd_cri_settings) | select('match', '[A-Za-z0-9_]+$') | reject('in', known) | list }}"
      when: bootstrap_containerd_verdict.rc == 0 and bootstrap_node.containerd_config is truthy and ignored | length > 0

    - name: List the configuration
      ansible.builtin.set_fact:
        bootstrap_changes: "{{ bootstrap_changes + [change] }}"
      vars:
        change:
          part: containerd
          settings: "{{ names }}"
          files: [/etc/containerd/config.toml]
          services: [containerd]
          images: "{{ [kube_image_repo ~ '/pause:' ~ cluster_pause_version] if 'sandbox_image' in keys else [] }}"

- name: List the programs
  ansible.builtin.set_fact:
    bootstrap_changes: "{{ bootstrap_changes + [change] }}"
  vars:
    change:
      part: programs
      settings: ["another {{ bootstrap_new_runtime_programs | join(' and ') }}"]
      files: "{{ bootstrap_new_runtime_programs | map('regex_replace', '^', bootstrap_bin ~ '/') | list }}"
      services: [containerd]
      images: []
  when: bootstrap_new_runtime_programs | length > 0

- name: List the network plugin's programs
  ansible.builtin.set_fact:
    bootstrap_changes: "{{ bootstrap_changes + [change] }}"
  vars:
    change:
      part: cni
      settings: ["another {{ bootstrap_new_cni_programs | join(' and ') }} in /opt/cni/bin"]
      files: "{{ bootstrap_new_cni_programs | map('regex_replace', '^', '/opt/cni/bin/') | list }}"
      images: []
  when: bootstrap_new_cni_programs | length > 0
