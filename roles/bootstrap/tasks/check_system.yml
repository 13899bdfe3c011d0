- name: Refuse a kernel that lacks a module
  ansible.builtin.set_fact: &refuse
    bootstrap_problems: "{{ bootstrap_problems + [bootstrap_problem | combine({'host': inventory_hostname})] }}"
  vars:
    bootstrap_problem:
      check: kernel
      text: >-
        cannot load {{ bootstrap_system.absent_modules | join(', ') }}; install
        {{ 'kernel-modules-extra-' if bootstrap_host.package_manager == 'dnf' else 'kmod and the modules of ' }}{{ bootstrap_system.kernel }},
        or reboot if the kernel was upgraded
  when: bootstrap_system.absent_modules | length > 0

- name: Refuse to give a member a default version
  ansible.builtin.set_fact: *refuse
  vars:
    unknown: "{{ bootstrap_unnamed | rejectattr('program', 'in', bootstrap_kept) | map(attribute='variable') | list }}"
    bootstrap_problem:
      check: version
      text: >-
        has joined, but no member in this run tells which version it had; set {{ unknown | join(', ') }},
        or play it together with a sound member
  when: bootstrap_is_member and unknown | length > 0

- name: Refuse to drop containerd's own settings
  ansible.builtin.set_fact: *refuse
  vars:
    bootstrap_problem:
      check: containerd
      text: has settings of its own in /etc/containerd/config.toml; set cluster_own_containerd to keep, or to replace, which leaves a backup
  when: bootstrap_system.has_own_config and cluster_own_containerd == 'refuse'

- name: Refuse to keep settings with which Kubernetes cannot run
  ansible.builtin.set_fact: *refuse
  vars:
    bootstrap_problem:
      check: containerd
      text: keeps its /etc/containerd/config.toml, which needs {{ bootstrap_system.config_lacks | join(' and ') }}
  when: bootstrap_keeps_containerd_config and bootstrap_system.config_lacks | length > 0

- name: Refuse settings that would not be written
  ansible.builtin.set_fact: *refuse
  vars:
    bootstrap_problem:
      check: containerd
      text: keeps its /etc/containerd/config.toml, so move cluster_containerd_cri_settings into that file
  when: bootstrap_keeps_containerd_config and cluster_containerd_cri_settings | length > 0

- name: Refuse to reload firewalld over rules that were not saved
  ansible.builtin.set_fact: *refuse
  vars:
    bootstrap_problem:
      check: firewall
      text: >-
        would lose '{{ bootstrap_system.firewalld_unsaved | join(', ') }}' when firewalld is reloaded;
        run 'firewall-cmd --runtime-to-permanent' or 'firewall-cmd --reload'
  when: cluster_firewall == 'open' and bootstrap_system.firewalld_unsaved | length > 0

- name: Warn of a firewall that is left as it is while hosts join
  ansible.builtin.debug:
    msg: "Warning: the firewall of {{ inventory_hostname }} is left as it is. It must let in {{ bootstrap_needed_traffic }}."
  when:
    - bootstrap_probed | length > bootstrap_members | length
    - bootstrap_system.closed_chains | length > 0 or (bootstrap_system.firewalls | length > 0 and cluster_firewall == 'keep')
    - bootstrap_is_member or cluster_firewall == 'keep'

- name: Check a host that is to join
  when: not bootstrap_is_member
  block:
    - name: Refuse a firewall that this role cannot open
      ansible.builtin.set_fact: *refuse
      vars:
        bootstrap_problem:
          check: firewall
          text: >-
            drops traffic in {{ bootstrap_system.closed_chains | join(', ') }}; let in {{ bootstrap_needed_traffic }},
            then set cluster_firewall to keep
      when: cluster_firewall == 'open' and bootstrap_system.closed_chains | length > 0

    - name: Refuse cgroup v1 where kubelet or kubeadm would
      ansible.builtin.set_fact: *refuse
      vars:
        bootstrap_problem:
          check: cgroups
          text: >-
            has cgroup v1, which Kubernetes {{ bootstrap_minor }} refuses; boot with systemd.unified_cgroup_hierarchy=1, or set
            failCgroupV1 to false in cluster_kubelet_config and add SystemVerification to cluster_ignore_kubeadm_checks
      when:
        - not bootstrap_system.has_cgroup_v2 and bootstrap_minor is version('1.35', '>=')
        - >-
          cluster_kubelet_config.failCgroupV1 | default(true) | bool
          or cluster_ignore_kubeadm_checks | map('lower') | intersect(['systemverification', 'all']) | length == 0

    # Members that enforce it show that the cluster is made for it.
    - name: Refuse SELinux, as kubeadm's guide does
      ansible.builtin.set_fact: *refuse
      vars:
        bootstrap_problem:
          check: selinux
          text: enforces it; run 'setenforce 0' and put SELINUX=permissive in /etc/selinux/config, or set cluster_allow_selinux
      when:
        - bootstrap_system.selinux_enforces and not cluster_allow_selinux | bool
        - bootstrap_member_systems | selectattr('selinux_enforces') | list | length == 0

    - name: Refuse to put another containerd under Docker
      ansible.builtin.set_fact: *refuse
      vars:
        bootstrap_problem:
          check: containerd
          text: runs Docker, which would get another containerd; set cluster_install to packages, or cluster_own_containerd to replace
      when: bootstrap_system.runs_docker and cluster_install != 'packages' and cluster_own_containerd != 'replace'
