- name: Run keepalived as a DaemonSet
  when:
    - keepalived_enabled | default(true) | bool
    - inventory_hostname == ansible_play_hosts | first
  vars:
    _keepalived_instance: "{{ _keepalived_for_workloads }}"
  block:
    - name: Check the settings
      ansible.builtin.import_tasks: check.yml

    - name: Apply the objects, or write them to a folder
      ansible.builtin.include_tasks: "{{ 'write.yml' if cluster_objects_dir | default('') else 'apply.yml' }}"
