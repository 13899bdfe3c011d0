- name: Hold the virtual address
  ansible.builtin.include_role:
    name: bootstrap
    tasks_from: vip
  when: bootstrap_is_control_plane

- name: Wait for the API, and note that the control plane has joined
  ansible.builtin.script:
    cmd: restore.sh settle {{ bootstrap_fixed_settings | quote }} {{ cluster_timeout | int }}
  vars:
    deployctl_effect: wait for the API
  when: bootstrap_is_control_plane

# From here on the cluster takes writes, so the same backup must be restored afresh if it is asked for again.
- name: Remove the host's copy of the backup
  ansible.builtin.script:
    cmd: restore.sh end
  changed_when: false
  when: bootstrap_is_control_plane

# Kubernetes advises this after a restore, so that nothing acts on what it remembers.
- name: Restart the workers' kubelet
  ansible.builtin.systemd_service:
    name: kubelet
    state: restarted
  when: not bootstrap_is_control_plane

- name: Drop kube-proxy's rules
  ansible.builtin.script:
    cmd: restore.sh drop_proxy_rules
  changed_when: false

- name: Restart kube-proxy and CoreDNS
  ansible.builtin.include_role:
    name: maintenance
    tasks_from: stop_pods
  vars:
    maintenance_pods: [kube-proxy-.*, coredns-.*]

- name: Route the pods' addresses and fetch the kubeconfig
  ansible.builtin.include_role:
    name: bootstrap
    tasks_from: finish

# The backup says that the nodes are Ready, whether they are or not.
- name: Wait for each node to report
  ansible.builtin.include_role:
    name: rollout
    tasks_from: health

- name: Wait for CoreDNS
  ansible.builtin.command: >-
    {{ bootstrap_kubectl }} get deployment coredns --namespace=kube-system --ignore-not-found
    --output='jsonpath={.spec.replicas} wanted, ready: {.status.readyReplicas}'
  delegate_to: "{{ bootstrap_leader }}"
  run_once: true
  register: _restore_dns
  changed_when: false
  until: not _restore_lacks_dns or _restore_dns.attempts | default(1) > bootstrap_retries | int
  retries: "{{ bootstrap_retries | int + 2 }}"
  delay: "{{ bootstrap_retry_delay }}"
  failed_when: false

- name: List the cluster's nodes
  ansible.builtin.command: >-
    {{ bootstrap_kubectl }} get nodes --output='jsonpath={range .items[*]}{.metadata.name} {.metadata.creationTimestamp}{"\n"}{end}'
  delegate_to: "{{ bootstrap_leader }}"
  run_once: true
  register: _restore_nodes
  changed_when: false

- name: Say what is left to do
  ansible.builtin.debug:
    msg: "{{ notes | select | list }}"
  vars:
    nodes: "{{ _restore_nodes.stdout_lines | map('split') | list }}"
    gone: "{{ nodes | map('first') | reject('in', bootstrap_nodes) | list }}"
    left: "{{ nodes | map('first') | select('in', bootstrap_nodes) | reject('in', ansible_play_hosts) | list }}"
    later: >-
      {{ nodes | selectattr(1, 'gt', '%Y-%m-%dT%H:%M:%SZ' | strftime(_restore_backup.time, utc=true)) | map('first')
         | select('in', bootstrap_members) | list }}
    notes:
      - The cluster is as it was on {{ _restore_taken }}. Play deployctl.cluster.site for the inventory's other hosts, volumes and settings.
      - "{{ 'Warning: the inventory lacks these nodes of the backup. Delete them with kubectl: ' ~ gone | join(', ') if gone else '' }}"
      - "{{ 'Warning: these nodes joined after the backup. Play remove-node and site for each: ' ~ later | join(', ') if later else '' }}"
      - "{{ 'Warning: these nodes were not in this run. Reboot each, or it acts on what it remembers: ' ~ left | join(', ') if left else '' }}"
      - "{{ 'Warning: no pod of CoreDNS is ready. deployctl doctor tells why.' if _restore_lacks_dns else '' }}"
      - >-
        {{ 'Warning: this etcd is too old to raise the revision. Restart every other program that watches the API.'
           if 'unbumped' in hostvars[bootstrap_leader]._restore_staged.stdout | default('') else '' }}
  run_once: true
  when: not ansible_check_mode
