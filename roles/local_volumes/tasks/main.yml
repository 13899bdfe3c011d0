- name: Provide local volumes
  when: local_volumes_enabled | default(true) | bool
  block:
    - name: Read the settings
      ansible.builtin.import_tasks: settings.yml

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
      ansible.builtin.import_tasks: publish.yml
