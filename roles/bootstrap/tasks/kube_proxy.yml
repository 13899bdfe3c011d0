- name: Have kubeadm make kube-proxy's configuration
  when: inventory_hostname == bootstrap_leader
  vars:
    pair: ["{{ bootstrap_applied }}", "{{ bootstrap_applied | combine(bootstrap_asked) }}"]
    names: >-
      {{ lookup('ansible.builtin.template', bootstrap_templates ~ '/differences.txt.njk').split() | select('search', 'kube_proxy') | join(', ')
         or "kube-proxy's configuration" }}
  block:
    - name: Make it of the old and of the new settings
      ansible.builtin.command:
        argv: "{{ bootstrap_kubeadm_files + ['proxy'] }}"
        stdin: "{{ lookup('ansible.builtin.template', bootstrap_templates ~ '/kubeadm-files.txt.njk') }}"
        expand_argument_vars: false
      register: bootstrap_proxy_objects
      changed_when: false
      failed_when: false
      check_mode: false

    - name: Stop if kubeadm refuses them
      ansible.builtin.fail:
        msg: "No kube-proxy was changed, because {{ names }} cannot be applied: {{ bootstrap_proxy_objects.stderr }}"
      when: bootstrap_proxy_objects.rc != 0

    # While pods are labelled, what is stored may be what a killed run was trying.
    - name: Note both
      ansible.builtin.set_fact:
        bootstrap_proxy:
          names: "{{ names }}"
          stored: "{{ stored }}"
          previous: "{{ made[0] if bootstrap_cluster.proxies | selectattr('config') | list else stored }}"
          wanted: "{{ made[1] }}"
      vars:
        stored: "{{ bootstrap_cluster.config_maps['kube-proxy']['config.conf'] | trim }}"
        made: >-
          {{ bootstrap_proxy_objects.stdout | from_yaml_all | select | selectattr('kind', 'eq', 'ConfigMap')
             | map(attribute='data') | map('dict2items') | flatten | selectattr('key', 'eq', 'config.conf') | map(attribute='value')
             | map('trim') | list }}

- name: Share them
  ansible.builtin.set_fact:
    bootstrap_proxy: "{{ hostvars[bootstrap_leader].bootstrap_proxy }}"

- name: Show the change
  ansible.builtin.debug:
    msg: "{{ deployctl_effect }}"
  vars:
    deployctl_effect: >-
      give kube-proxy {{ bootstrap_proxy.wanted.splitlines() | reject('in', bootstrap_proxy.stored.splitlines()) | map('trim') | list | to_json }}
      in place of {{ bootstrap_proxy.stored.splitlines() | reject('in', bootstrap_proxy.wanted.splitlines()) | map('trim') | list | to_json }}
  changed_when: true
  when: inventory_hostname == bootstrap_leader and bootstrap_proxy.wanted != bootstrap_proxy.stored

- name: Roll out kube-proxy
  ansible.builtin.include_role:
    name: rollout
  vars:
    running: >-
      {{ bootstrap_cluster.proxies | selectattr('node', 'eq', inventory_hostname) | map(attribute='config')
         | map('default', (bootstrap_proxy.stored | hash('sha256'))[:16], true) | list }}
    rollout_name: kube-proxy
    rollout_needed: "{{ running | reject('eq', (bootstrap_proxy.wanted | hash('sha256'))[:16]) | list | length > 0 }}"
    rollout_change: "{{ bootstrap_proxy.names }}"
    rollout_role: bootstrap
    rollout_check: kube_proxy_check
    rollout_work: kube_proxy_change
    rollout_undo: kube_proxy_undo
    rollout_restarts_api: false
    rollout_checks_quorum: false

- name: Conclude
  when: inventory_hostname == bootstrap_leader
  block:
    - name: Store the configuration, also if no pod had to be replaced
      ansible.builtin.command:
        argv: "{{ bootstrap_kube_proxy + ['switch'] }}"
        stdin: "{{ bootstrap_proxy.wanted }}"
        expand_argument_vars: false
      changed_when: false

    - name: Note what it was made from
      ansible.builtin.include_tasks: note_applied.yml
      vars:
        bootstrap_parts: [cluster_kube_proxy_config]
