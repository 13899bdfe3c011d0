- name: Make the folder
  ansible.builtin.file:
    path: "{{ _doctor_manifests_target | dirname }}"
    state: directory

- name: Copy the file
  ansible.builtin.copy:
    src: "{{ _doctor_manifests_source }}"
    dest: "{{ _doctor_manifests_target }}"
    remote_src: true
    mode: "0600"
