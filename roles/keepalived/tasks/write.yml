- name: Create the folder for objects
  ansible.builtin.file:
    path: "{{ cluster_objects_dir }}"
    state: directory
  delegate_to: "{{ _keepalived_api_host }}"

- name: Write the objects
  ansible.builtin.template:
    src: "{{ _keepalived_templates }}/{{ item }}.yml.njk"
    dest: "{{ cluster_objects_dir }}/keepalived-{{ item }}.yml"
    mode: "0600"
  loop: [secret, workload]
  diff: false
  delegate_to: "{{ _keepalived_api_host }}"
