- name: Check the settings
  ansible.builtin.assert:
    that: _keepalived_rules | rejectattr('holds') | list | length == 0
    fail_msg: "{{ _keepalived_rules | rejectattr('holds') | map(attribute='otherwise') | join(' ') }}"
    quiet: true

- name: Warn of a password that is too long
  ansible.builtin.debug:
    msg: "Warning: only the first eight characters of {{ _keepalived_instance.prefix }}_password are used."
  when: _keepalived_instance.password | length > 8
