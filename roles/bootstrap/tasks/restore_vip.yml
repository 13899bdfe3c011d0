- name: Probe
  ansible.builtin.import_tasks: probe.yml

# On any other host, the virtual address would lead to no API server.
- name: Refuse a host that has not joined, or that joined with other settings
  ansible.builtin.assert:
    that: bootstrap_host.settings == bootstrap_fixed_settings
    fail_msg: The host has not joined with the inventory's settings. Play deployctl.cluster.site, which joins it or names the difference.
    quiet: true

- name: Hold the virtual address
  ansible.builtin.include_tasks: vip.yml
