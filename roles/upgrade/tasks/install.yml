- name: Install from packages
  ansible.builtin.include_role:
    name: bootstrap
    tasks_from: install_packages
  vars:
    bootstrap_is_member: false
    bootstrap_kube_packages: "{{ _upgrade_programs }}"
  when: cluster_install == 'packages'

- name: Install from a folder
  ansible.builtin.copy:
    src: "{{ _upgrade_source }}/bin/{{ item }}"
    dest: "{{ bootstrap_bin }}/{{ item }}"
    remote_src: "{{ _upgrade_source_is_remote }}"
    mode: "0755"
  loop: "{{ _upgrade_programs }}"
  when: cluster_install != 'packages'

- name: See that it is the right version
  ansible.builtin.script:
    cmd: upgrade.sh expect {{ _upgrade_programs | first }} {{ bootstrap_version | quote }}
  changed_when: false
