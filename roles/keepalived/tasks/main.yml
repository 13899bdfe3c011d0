- name: Run keepalived as a DaemonSet
  when: keepalived_enabled | default(true) | bool
  vars:
    _keepalived_instance: "{{ _keepalived_for_workloads }}"
  block:
    - name: Check the settings
      ansible.builtin.import_tasks: check.yml

    - name: Note that the host has the role switched on
      ansible.builtin.set_fact:
        _keepalived_wanted: true

    # Not run_once: the first host of the play may be one that has the role switched off.
    - name: Apply the objects, or write them to a folder
      ansible.builtin.include_tasks: "{{ 'write.yml' if cluster_objects_dir | default('') else 'apply.yml' }}"
      when: >-
        inventory_hostname == ansible_play_batch | map('extract', hostvars) | selectattr('_keepalived_wanted', 'defined')
        | map(attribute='inventory_hostname') | first
