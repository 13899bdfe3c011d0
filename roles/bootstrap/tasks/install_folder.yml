- name: Install from a folder
  vars:
    source: "{{ bootstrap_download_folder if cluster_install == 'download' else cluster_offline_folder }}"
    is_remote: "{{ cluster_install == 'download' or cluster_offline_remote | bool }}"
    targets:
      bin: /usr/local/bin
      cni: /opt/cni/bin
      images: "{{ bootstrap_download_folder }}/images"
    # Images on the host are imported from where they are.
    parts: "{{ ['bin', 'cni'] if is_remote | bool else targets | list }}"
  block:
    - name: List the folder on the host
      ansible.builtin.find:
        paths: ["{{ source }}/bin", "{{ source }}/cni"]
        follow: true
      register: bootstrap_found
      when: is_remote | bool

    - name: Make the target folders
      ansible.builtin.file:
        path: "{{ targets[item] }}"
        state: directory
      loop: "{{ parts }}"

    - name: Copy the programs and images
      ansible.builtin.copy:
        src: "{{ item }}"
        dest: "{{ targets[item | dirname | basename] }}/{{ item | basename }}"
        remote_src: "{{ is_remote }}"
        mode: "{{ '0644' if item | dirname | basename == 'images' else '0755' }}"
      loop: >-
        {{ (bootstrap_found.files | map(attribute='path') if is_remote | bool
            else query('ansible.builtin.fileglob', source ~ '/bin/*', source ~ '/cni/*', source ~ '/images/*.tar')) | sort }}
      loop_control:
        label: "{{ item | basename }}"
      register: bootstrap_copies
      check_mode: >-
        {{ true if bootstrap_only_compares | default(false)
           and (item | basename in bootstrap_runtime_programs or item | dirname | basename == 'cni') else omit }}

    - name: Write the units of containerd and kubelet
      ansible.builtin.template:
        src: "{{ bootstrap_templates }}/{{ item }}.njk"
        dest: /etc/systemd/system/{{ item }}
        mode: "0644"
      loop: [containerd.service, kubelet.service]
      register: bootstrap_units
