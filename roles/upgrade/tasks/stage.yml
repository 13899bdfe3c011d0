# Nothing here changes what runs. kubeadm replaces kube-proxy on all nodes with the last control plane, so all get its image now.
- name: Download the programs
  ansible.builtin.include_role:
    name: bootstrap
    tasks_from: download
  when: cluster_install == 'download'

- name: Install kubeadm
  ansible.builtin.include_tasks: install.yml
  vars:
    _upgrade_programs: [kubeadm]

- name: Import the images
  when: cluster_install != 'packages'
  block:
    - name: Copy the images from the controller
      ansible.builtin.copy:
        src: "{{ item }}"
        dest: "{{ bootstrap_download_folder }}/images/"
        mode: "0644"
      loop: "{{ [] if _upgrade_source_is_remote | bool else query('ansible.builtin.fileglob', _upgrade_source ~ '/images/*.tar') | sort }}"
      loop_control:
        label: "{{ item | basename }}"

    - name: Give them to containerd
      ansible.builtin.script:
        cmd: "{{ (role_path ~ '/../bootstrap/files/import-images.sh') | quote }} {{ folder | quote }}/images"
      vars:
        folder: "{{ _upgrade_source if _upgrade_source_is_remote | bool else bootstrap_download_folder }}"
        deployctl_effect: import the new images

- name: List the images that the cluster will need
  ansible.builtin.script:
    cmd: upgrade.sh images {{ bootstrap_version | quote }}
  delegate_to: "{{ bootstrap_leader }}"
  run_once: true
  register: _upgrade_images
  changed_when: false
  until: _upgrade_images is succeeded
  retries: 5
  delay: "{{ bootstrap_retry_delay }}"

- name: Pull those that the node lacks
  ansible.builtin.script:
    cmd: "{{ (role_path ~ '/../rollout/files/pull-images.sh') | quote }} {{ images | map('quote') | join(' ') }}"
  vars:
    images: "{{ _upgrade_images.stdout_lines | select('search', '.' if bootstrap_is_control_plane else '/(kube-proxy|coredns|pause):') | list }}"
    deployctl_effect: pull the new images
