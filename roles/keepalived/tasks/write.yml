- name: Create the folder for objects
  ansible.builtin.file:
    path: "{{ cluster_objects_dir }}"
    state: directory
  delegate_to: "{{ _keepalived_api_host }}"

- name: Look for the DaemonSet of an earlier run
  ansible.builtin.stat:
    path: "{{ cluster_objects_dir }}/keepalived-workload.yml"
    get_checksum: false
    get_mime: false
    get_attributes: false
  delegate_to: "{{ _keepalived_api_host }}"
  register: _keepalived_earlier_file

- name: Read it
  ansible.builtin.slurp:
    src: "{{ _keepalived_earlier_file.stat.path }}"
  delegate_to: "{{ _keepalived_api_host }}"
  register: _keepalived_earlier
  when: _keepalived_earlier_file.stat.exists

- name: Choose the image
  ansible.builtin.import_tasks: keep_image.yml
  vars:
    _keepalived_running_image: >-
      {{ (_keepalived_earlier.content | default('') | b64decode | regex_findall('image: "(.+)"'))[:1] | join }}

- name: Write the objects
  ansible.builtin.template:
    src: "{{ _keepalived_templates }}/{{ item }}.yml.njk"
    dest: "{{ cluster_objects_dir }}/keepalived-{{ item }}.yml"
    mode: "0600"
  loop: [secret, workload]
  diff: false
  delegate_to: "{{ _keepalived_api_host }}"
