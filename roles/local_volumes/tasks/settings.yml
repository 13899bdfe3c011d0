- name: Work out the host's volumes
  ansible.builtin.set_fact:
    _local_volumes_node: "{{ lookup('ansible.builtin.template', _local_volumes_templates ~ '/node.yml.njk') | from_yaml }}"

- name: Check the settings
  ansible.builtin.assert:
    that: _local_volumes_rules | rejectattr('holds') | list | length == 0
    fail_msg: "{{ _local_volumes_rules | rejectattr('holds') | map(attribute='otherwise') | join(' ') }}"
    quiet: true
