- name: Count these settings as applied
  ansible.builtin.set_fact:
    bootstrap_applied: "{{ bootstrap_applied | combine(bootstrap_asked | dict2items | selectattr('key', 'in', bootstrap_parts) | items2dict) }}"

- name: Store them
  ansible.builtin.import_tasks: store_settings.yml
  vars:
    bootstrap_stored: "{{ bootstrap_applied }}"
