- name: Check the packages
  ansible.builtin.include_tasks: check_packages.yml
  when: cluster_install == 'packages' and bootstrap_host.package_manager | length > 0

- name: Ask for each download
  ansible.builtin.uri:
    url: "{{ item }}"
    method: HEAD
    timeout: 20
  loop: "{{ bootstrap_downloads | map(attribute='url') | select('match', 'https?:') | list }}"
  loop_control:
    label: "{{ item | basename }}"
  register: bootstrap_download_probe
  failed_when: false
  check_mode: false
  when: cluster_install == 'download' and not bootstrap_is_member

# A server may refuse HEAD and still serve the file, so only these answers count.
- name: Refuse downloads that cannot be had
  ansible.builtin.set_fact: &refuse
    bootstrap_problems: "{{ bootstrap_problems + [bootstrap_problem | combine({'host': inventory_hostname})] }}"
  vars:
    unavailable: >-
      {{ bootstrap_download_probe.results | selectattr('status', 'defined') | selectattr('status', 'in', [-1, 404, 410])
         | map(attribute='item') | list }}
    bootstrap_problem:
      check: install
      text: cannot download {{ unavailable | map('regex_replace', '//[^/]*@', '//') | join(', ') }}; check the network and the versions
  when: cluster_install == 'download' and not bootstrap_is_member and unavailable | length > 0

- name: Refuse an offline folder that lacks a program
  ansible.builtin.set_fact: *refuse
  vars:
    bootstrap_problem:
      check: install
      text: >-
        {{ cluster_offline_folder }} on the {{ 'host' if cluster_offline_remote | bool else 'controller' }}
        has no {{ bootstrap_supplied.missing | join(', ') }}
  when: not bootstrap_is_member and bootstrap_supplied.missing | length > 0

- name: Refuse programs of another Kubernetes than the cluster's
  ansible.builtin.set_fact: *refuse
  vars:
    bootstrap_problem:
      check: version
      text: would get the programs of {{ bootstrap_supplied.kubernetes }} for a cluster of {{ bootstrap_version }}; supply those of kube_version
  when: bootstrap_supplied.kubernetes not in ['', bootstrap_version.split('-') | first]

- name: Check containerd against Kubernetes
  when:
    - bootstrap_supplied.containerd | length > 0
    - bootstrap_supplied.containerd is version(minimums | last, '<')
    - minimums | select('match', series | regex_escape) | select('version', bootstrap_supplied.containerd, '<=') | list | length == 0
  vars:
    series: "{{ bootstrap_supplied.containerd | regex_replace('[0-9]+$', '') }}"
    minimums: >-
      {{ (bootstrap_containerd_minimums | selectattr('kubernetes', 'version', bootstrap_minor, '<=') | list
          or bootstrap_containerd_minimums[:1]) | map(attribute='containerd') | last }}
    mismatch: containerd {{ bootstrap_supplied.containerd }}, but Kubernetes {{ bootstrap_minor }} wants {{ minimums | join('+ or ') }}+
    remedies:
      packages: >-
        {{ 'upgrade ' ~ cluster_containerd_package if bootstrap_system.runs_docker
           else "set cluster_install to download, or install a later one such as Docker's containerd.io" }}
      download: set cluster_containerd_version to a later one
      offline: put a later one in the folder
  block:
    # From 1.38, kubelet needs a call that only containerd 2 has.
    - name: Refuse a containerd with which kubelet does not start
      ansible.builtin.set_fact: *refuse
      vars:
        bootstrap_problem: {check: containerd, text: "would run {{ mismatch }}; {{ remedies[cluster_install] }}"}
      register: bootstrap_unusable_containerd
      when: not bootstrap_is_member and bootstrap_minor is version('1.38', '>=') and bootstrap_supplied.containerd is version('2', '<')

    # The table only recommends, so it stops neither a running cluster nor programs that were chosen by hand.
    - name: Refuse to begin a cluster with an untested containerd
      ansible.builtin.set_fact: *refuse
      vars:
        bootstrap_problem:
          check: containerd
          text: would run {{ mismatch }}; {{ remedies[cluster_install] }}, or set cluster_allow_untested_containerd
      register: bootstrap_untested_containerd
      when:
        - bootstrap_unusable_containerd is skipped and not cluster_allow_untested_containerd | bool
        - bootstrap_members | length == 0 and cluster_install != 'offline'

    - name: Warn of an untested containerd
      ansible.builtin.debug:
        msg: "Warning: {{ inventory_hostname }} has {{ mismatch }}."
      when: bootstrap_unusable_containerd is skipped and bootstrap_untested_containerd is skipped and not cluster_allow_untested_containerd | bool
