- name: Try the repository, and on a new host the installation
  ansible.builtin.script:
    cmd: >-
      {{ 'dnf' if bootstrap_host.package_manager == 'dnf' else 'apt' }}-sources.sh {{ 'look' if bootstrap_is_member else 'try' }}
      {{ bootstrap_version | quote }} {{ cluster_containerd_package | quote }} {{ bootstrap_kept.packaged_containerd | default('any') | quote }}
  environment: "{{ bootstrap_environment | combine({'REPOSITORY': bootstrap_repository, 'KEYS': bootstrap_keys}) }}"
  register: bootstrap_package_probe
  changed_when: false
  check_mode: false

- name: Note how that went
  ansible.builtin.set_fact:
    bootstrap_packages: "{{ bootstrap_package_probe.stdout_lines | select('match', '{') | last | from_json }}"

- name: Note which containerd the host would run
  ansible.builtin.set_fact:
    bootstrap_supplied: >-
      {{ bootstrap_supplied | combine({'containerd': bootstrap_packages.containerd or bootstrap_system.versions.packaged_containerd | default('')}) }}

- name: Say what is in the way
  when: bootstrap_packages.obstacle | length > 0
  vars:
    shown_repository: "{{ bootstrap_repository | regex_replace('//[^/]*@', '//') }}"
    reason: "{{ bootstrap_packages.reason }}"
    obstacles:
      reach: cannot reach {{ shown_repository }} ({{ reason }}); check the network, kube_version and cluster_package_repository
      key: finds no valid key for {{ shown_repository }} ({{ reason }}); set cluster_package_key to the address of a renewed one
      update: cannot read all of its repositories ({{ reason }}); mend or remove the one that fails
      version: finds no Kubernetes {{ bootstrap_version }} in {{ shown_repository }}; set kube_version to one that it has ({{ reason }})
      containerd: >-
        finds no package {{ cluster_containerd_package }}; set cluster_install to download,
        or add Docker's repository and set cluster_containerd_package to containerd.io
      conflict: cannot install the packages ({{ reason }})
      removal: would lose the packages {{ reason }}; remove them yourself, or set cluster_containerd_package to one that they accept
      hold: has {{ reason }} on hold; release that with 'apt-mark unhold'
  block:
    - name: Refuse an installation that would fail or remove a package
      ansible.builtin.set_fact: &refuse
        bootstrap_problems: "{{ bootstrap_problems + [bootstrap_problem | combine({'host': inventory_hostname})] }}"
      vars:
        bootstrap_problem: {check: packages, text: "{{ obstacles[bootstrap_packages.obstacle] }}"}
      when: not bootstrap_is_member

    - name: Warn of a repository that a member can no longer use
      ansible.builtin.debug:
        msg: "Warning: {{ inventory_hostname }} {{ obstacles[bootstrap_packages.obstacle] }}."
      when: bootstrap_is_member

- name: Refuse programs that would hide those of the packages
  ansible.builtin.set_fact: *refuse
  vars:
    bootstrap_problem:
      check: packages
      text: >-
        has {{ bootstrap_system.local_programs | join(', ') }}, which would be run instead of the packages' programs;
        remove them and their units, or set cluster_install to download
  when: not bootstrap_is_member and bootstrap_system.local_programs | length > 0

- name: Warn of a repository through which dnf would upgrade Kubernetes
  ansible.builtin.debug:
    msg: >-
      Warning: 'dnf upgrade' on {{ inventory_hostname }} would upgrade Kubernetes from {{ bootstrap_packages.upgrading }}.
      Add 'exclude=kubeadm kubectl kubelet' to that repository.
  when: bootstrap_packages.upgrading | default('') | length > 0
