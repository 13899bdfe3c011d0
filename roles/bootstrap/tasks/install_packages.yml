- name: Install with apt
  when: bootstrap_host.package_manager == 'apt-get'
  block:
    # apt stops altogether if two entries for one repository name different keys.
    - name: Give way to the host's own entry for the repository
      ansible.builtin.file:
        path: /etc/apt/sources.list.d/kubernetes.sources
        state: absent
      when: bootstrap_packages.other_source | length > 0 and (bootstrap_packages.own_source == 'enabled' or not bootstrap_is_member)

    # The key is a path if the one on the host is still the right one.
    - name: Add the Kubernetes repository, or renew its key
      ansible.builtin.deb822_repository:
        name: kubernetes
        uris: "{{ bootstrap_repository }}"
        suites: /
        signed_by: "{{ bootstrap_packages.key }}"
      when:
        - bootstrap_packages.key | length > 0
        - >-
          not bootstrap_is_member or bootstrap_packages.broken_sources | length > 0 or bootstrap_packages.own_source == 'suspended'
          or (bootstrap_packages.own_source == 'enabled' and bootstrap_packages.key is not abs)

    # Only once an entry that works has taken their place.
    - name: Comment out other entries for the Kubernetes repositories that apt cannot verify
      ansible.builtin.script:
        cmd: apt-sources.sh retire {{ bootstrap_packages.broken_sources.split() | map('quote') | join(' ') }}
      environment:
        REPOSITORY: "{{ bootstrap_repository }}"
      when: bootstrap_packages.broken_sources | length > 0 and bootstrap_packages.obstacle | length == 0

    # The second field tells this from an administrator's choice, which stays.
    - name: Disable the repository while no key verifies it, so that apt goes on working
      ansible.builtin.lineinfile:
        path: /etc/apt/sources.list.d/kubernetes.sources
        regexp: "^Enabled:"
        line: "Enabled: no\nX-Disabled-Until: the bootstrap role finds a valid key"
        insertbefore: "^URIs:"
      when: bootstrap_packages.own_is_rejected

    - name: Install the packages
      vars:
        deployctl_effect: install containerd, and {{ bootstrap_kube_packages | join(', ') }} {{ bootstrap_version }}
      ansible.builtin.apt:
        name: >-
          {{ [bootstrap_packages.containerd_spec or cluster_containerd_package, 'iptables']
             + bootstrap_kube_packages | map('regex_replace', '$', '=' ~ bootstrap_version ~ '-*') | list }}
        update_cache: "{{ not bootstrap_is_member }}"
        allow_change_held_packages: "{{ not bootstrap_is_member }}"
        allow_downgrade: "{{ not bootstrap_is_member }}"
        fail_on_autoremove: true

    - name: Keep upgrades of the system away from Kubernetes
      ansible.builtin.dpkg_selections:
        name: "{{ item }}"
        selection: hold
      loop: [kubeadm, kubectl, kubelet]

- name: Install with dnf
  when: bootstrap_host.package_manager == 'dnf'
  block:
    # Disabled, so that upgrades of the system stay away from Kubernetes.
    - name: Add the Kubernetes repository
      ansible.builtin.yum_repository:
        name: "{{ bootstrap_packages.own_id }}"
        description: Kubernetes
        baseurl: "{{ bootstrap_repository }}"
        gpgcheck: true
        gpgkey: "{{ bootstrap_packages.key }}"
        enabled: false
      when: bootstrap_packages.key | length > 0

    - name: Renew rpm's copy of the key
      ansible.builtin.script:
        cmd: dnf-sources.sh renew
      environment:
        KEYS: "{{ bootstrap_packages.key }}"
      when: bootstrap_packages.outdated_keys | length > 0

    - name: Install the packages
      vars:
        deployctl_effect: install containerd, and {{ bootstrap_kube_packages | join(', ') }} {{ bootstrap_version }}
      ansible.builtin.dnf:
        name: >-
          {{ [bootstrap_packages.containerd_spec or cluster_containerd_package, 'iptables']
             + bootstrap_kube_packages | map('regex_replace', '$', '-' ~ bootstrap_version) | list }}
        enablerepo: "{{ bootstrap_packages.own_id }}"
        disablerepo: "{{ bootstrap_packages.related.split() }}"
        allow_downgrade: "{{ not bootstrap_is_member }}"
