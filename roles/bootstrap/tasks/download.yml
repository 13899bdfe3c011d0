- name: Make the download folders
  ansible.builtin.file:
    path: "{{ bootstrap_download_folder }}/{{ item }}"
    state: directory
    mode: "0755"
  loop: [bin, cni, images]

- name: Download and verify
  ansible.builtin.get_url:
    url: "{{ item.url }}"
    checksum: "{{ item.checksum }}"
    dest: "{{ bootstrap_download_folder }}/{{ item.dest }}"
    mode: "0644"
    timeout: "{{ cluster_timeout }}"
  loop: "{{ bootstrap_downloads }}"
  loop_control:
    label: "{{ item.dest }}"

- name: Unpack
  ansible.builtin.unarchive:
    src: "{{ bootstrap_download_folder }}/{{ item.dest }}"
    dest: "{{ bootstrap_download_folder }}/{{ item.unpack }}"
    remote_src: true
  loop: "{{ bootstrap_downloads | selectattr('unpack', 'defined') | list }}"
  loop_control:
    label: "{{ item.dest }}"
