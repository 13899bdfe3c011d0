- name: Create the folder for objects
  ansible.builtin.file:
    path: "{{ cluster_objects_dir }}"
    state: directory
  delegate_to: "{{ _local_volumes_api_host }}"

- name: Write the objects
  ansible.builtin.template:
    src: "{{ _local_volumes_templates }}/{{ item }}.yml.njk"
    dest: "{{ cluster_objects_dir }}/local-volumes-{{ item }}.yml"
    mode: "0644"
  loop: "{{ ['storage-classes'] + (['workload'] if _local_volumes_provisioners else []) }}"
  vars:
    _local_volumes_provisioners: "{{ lookup('ansible.builtin.template', _local_volumes_templates ~ '/provisioners.yml.njk') | from_yaml }}"
  delegate_to: "{{ _local_volumes_api_host }}"
