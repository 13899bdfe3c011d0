- name: Read what the node was set up with
  ansible.builtin.script:
    cmd: read-node-settings.sh {{ bootstrap_record | quote }} {{ bootstrap_vip_manifest }}
  register: bootstrap_node_reading
  changed_when: false
  check_mode: false

- name: Note it, and what the inventory asks for
  ansible.builtin.set_fact:
    bootstrap_node: "{{ bootstrap_node_reading.stdout | from_yaml }}"
    bootstrap_asked: "{{ bootstrap_inventory_settings }}"
