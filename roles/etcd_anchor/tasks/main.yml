- name: Check the settings
  ansible.builtin.import_tasks: check.yml
  vars:
    _etcd_anchor_rules: "{{ _etcd_anchor_setting_rules }}"

- name: Anchor an etcd cluster
  when: inventory_hostname in etcd_anchor_hosts
  any_errors_fatal: true
  block:
    - name: Read the Nodes
      ansible.builtin.import_tasks: nodes.yml

    - name: Prepare the hosts
      ansible.builtin.import_tasks: host.yml

    - name: Apply the objects
      ansible.builtin.include_tasks: apply.yml
      when: inventory_hostname == _etcd_anchor_players | first
