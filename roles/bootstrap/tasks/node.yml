- name: Load the kernel modules that are not built in or loaded
  community.general.modprobe:
    name: "{{ item }}"
  loop: "{{ bootstrap_host.missing_modules }}"

- name: Make the node's folders
  ansible.builtin.file:
    path: "{{ item.path }}"
    state: directory
    mode: "{{ item.mode | default('0755') }}"
  loop:
    - {path: "{{ bootstrap_folder }}", mode: "0700"}
    - {path: "{{ bootstrap_folder }}/patches"}
    - {path: /etc/containerd}
    - {path: /etc/kubernetes/manifests}
    - {path: /etc/modules-load.d}
  loop_control:
    label: "{{ item.path }}"

- name: Load the kernel modules at boot
  ansible.builtin.copy:
    dest: /etc/modules-load.d/kubernetes.conf
    content: "overlay\nbr_netfilter\n"
    mode: "0644"

- name: Forward and filter the pods' traffic
  ansible.posix.sysctl:
    name: "{{ item }}"
    value: "1"
    sysctl_file: /etc/sysctl.d/99-kubernetes.conf
    sysctl_set: true
  loop: [net.ipv4.ip_forward, net.bridge.bridge-nf-call-iptables]

# A run that sees only some of the nodes would shut the others out. If hosts join, the cluster tells where those are.
- name: Keep the firewall open to the cluster
  when:
    - cluster_firewall == 'open' and bootstrap_system.firewalls | length > 0
    - bootstrap_probed | length == bootstrap_nodes | length or bootstrap_probed | length > bootstrap_members | length
  vars:
    known: "{{ bootstrap_cluster.nodes | default({}) }}"
    absent: "{{ bootstrap_nodes | reject('in', bootstrap_probed | map(attribute='name') | list) | select('in', known) | map('extract', known) | list }}"
    bootstrap_firewall_arguments: >-
      {{ bootstrap_system.firewalls | join(' ') | quote }} {{ kube_pods_subnet | quote }}
      {{ (bootstrap_probed + absent) | map(attribute='address') | join(' ') | quote }} {{ kube_apiserver_port | int }}
      {{ (cluster_firewall_api_sources if bootstrap_is_control_plane else []) | join(' ') | quote }}
  block:
    - name: Compare the firewall's rules
      ansible.builtin.script:
        cmd: firewall.sh due {{ bootstrap_firewall_arguments }}
      register: bootstrap_firewall_due
      changed_when: false
      check_mode: false

    - name: Open the firewall to the cluster
      ansible.builtin.script:
        cmd: firewall.sh open {{ bootstrap_firewall_arguments }}
      vars:
        deployctl_effect: open {{ bootstrap_system.firewalls | join(' and ') }} to the nodes, the pods and the API's clients
      register: bootstrap_firewall
      changed_when: "'changed' in bootstrap_firewall.stdout | default('')"
      when: "'changed' in bootstrap_firewall_due.stdout"

- name: Install from packages
  ansible.builtin.include_tasks: install_packages.yml
  when: cluster_install == 'packages'

- name: Download the programs
  ansible.builtin.include_tasks: download.yml
  when: cluster_install == 'download'

- name: Install from a folder
  ansible.builtin.include_tasks: install_folder.yml
  when: cluster_install != 'packages'

- name: Configure containerd
  ansible.builtin.template:
    src: "{{ bootstrap_templates }}/containerd.toml.njk"
    dest: /etc/containerd/config.toml
    mode: "0644"
    backup: true
  register: bootstrap_containerd_config
  check_mode: "{{ true if bootstrap_only_compares | default(false) else omit }}"
  when: not bootstrap_keeps_containerd_config

# Until it has joined, a host may run containerd with the settings of its package. Containers survive a restart.
- name: Run containerd
  ansible.builtin.systemd_service:
    name: containerd
    state: "{{ 'restarted' if is_changed and not bootstrap_only_compares | default(false) or not bootstrap_is_member else 'started' }}"
    enabled: true
    daemon_reload: "{{ not bootstrap_is_member or bootstrap_units | default({}) is changed }}"
  vars:
    is_changed: "{{ bootstrap_containerd_config is changed or 'containerd' in bootstrap_new_runtime_programs }}"

- name: Start kubelet at boot
  ansible.builtin.systemd_service:
    name: kubelet
    enabled: true

- name: Provide the images
  when: cluster_install != 'packages'
  vars:
    bootstrap_image_folder: >-
      {{ cluster_offline_folder if cluster_install == 'offline' and cluster_offline_remote | bool else bootstrap_download_folder }}/images
  block:
    # In check mode containerd may be stopped or missing. Otherwise the import meets the same fault, and reports it.
    - name: Look for images that containerd lacks
      ansible.builtin.script:
        cmd: import-images.sh {{ bootstrap_image_folder | quote }} due
      register: bootstrap_images_due
      changed_when: false
      failed_when: false
      check_mode: false

    - name: Import the images
      ansible.builtin.script:
        cmd: import-images.sh {{ bootstrap_image_folder | quote }}
      vars:
        deployctl_effect: import the images that containerd lacks
      register: bootstrap_images
      changed_when: "'imported' in bootstrap_images.stdout"
      when: bootstrap_images_due.rc != 0 or 'due' in bootstrap_images_due.stdout

- name: Write kubeadm's patches
  ansible.builtin.copy:
    dest: "{{ bootstrap_folder }}/patches/{{ item.key }}.yaml"
    content: "{{ item.value | to_nice_yaml }}"
    mode: "0600"
  loop: "{{ cluster_kubeadm_patches | dict2items }}"
  loop_control:
    label: "{{ item.key }}"
  when: not bootstrap_is_member
