- name: Install with apt
  when: bootstrap_host.package_manager == 'apt-get'
  block:
    - name: Add the Kubernetes repository
      ansible.builtin.deb822_repository:
        name: kubernetes
        uris: "{{ cluster_package_repository }}/deb/"
        suites: /
        signed_by: "{{ cluster_package_repository }}/deb/Release.key"
      when: not bootstrap_is_member

    - name: Install the packages
      ansible.builtin.apt:
        name:
          - "{{ cluster_containerd_package }}"
          - iptables
          - kubeadm={{ bootstrap_version }}-*
          - kubectl={{ bootstrap_version }}-*
          - kubelet={{ bootstrap_version }}-*
        update_cache: "{{ not bootstrap_is_member }}"
        allow_change_held_packages: "{{ not bootstrap_is_member }}"
        allow_downgrade: "{{ not bootstrap_is_member }}"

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
        name: kubernetes
        description: Kubernetes
        baseurl: "{{ cluster_package_repository }}/rpm/"
        gpgcheck: true
        gpgkey: "{{ cluster_package_repository }}/rpm/repodata/repomd.xml.key"
        enabled: false

    - name: Install the packages
      ansible.builtin.dnf:
        name:
          - "{{ cluster_containerd_package }}"
          - iptables
          - kubeadm-{{ bootstrap_version }}
          - kubectl-{{ bootstrap_version }}
          - kubelet-{{ bootstrap_version }}
        enablerepo: kubernetes
