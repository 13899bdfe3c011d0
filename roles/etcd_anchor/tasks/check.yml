- name: Check that etcd can be anchored
  ansible.builtin.assert:
    that: _etcd_anchor_rules | rejectattr('holds') | list | length == 0
    fail_msg: "{{ _etcd_anchor_rules | rejectattr('holds') | map(attribute='otherwise') | join(' ') }}"
    quiet: true
