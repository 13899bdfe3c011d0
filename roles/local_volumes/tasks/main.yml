- name: Provide local volumes
  when: local_volumes_enabled | default(true) | bool
  block:
    - name: Work out the host's volumes
      ansible.builtin.set_fact:
        _local_volumes_node: "{{ lookup('ansible.builtin.template', _local_volumes_templates ~ '/node.yml.njk') | from_yaml }}"

    - name: Check the settings
      ansible.builtin.assert:
        that: _local_volumes_rules | rejectattr('holds') | list | length == 0
        fail_msg: "{{ _local_volumes_rules | rejectattr('holds') | map(attribute='otherwise') | join(' ') }}"
        quiet: true

    - name: Remove the volumes that are listed as removed
      ansible.builtin.include_tasks: remove.yml
      when: _local_volumes_removed | length > 0

    - name: Mount the volumes
      ansible.builtin.import_tasks: mount.yml

    # Not run_once: the first host of the play may be one that has the role switched off.
    - name: Publish the classes and the provisioner
      ansible.builtin.include_tasks: "{{ 'write.yml' if _local_volumes_offline | bool else 'apply.yml' }}"
      when: inventory_hostname == _local_volumes_hosts | first

    - name: Publish the volumes
      ansible.builtin.include_tasks: publish.yml
      when: _local_volumes_kept | length > 0
