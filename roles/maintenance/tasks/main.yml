- name: Probe
  ansible.builtin.import_role:
    name: bootstrap
    tasks_from: probe

- name: Stop if no host is in a cluster
  ansible.builtin.fail:
    msg: None of these hosts has been joined to a cluster by deployctl.cluster.site.
  run_once: true
  when: bootstrap_probed | selectattr('state', 'in', ['member', 'damaged']) | list | length == 0

- name: Name a host that has not joined
  ansible.builtin.debug:
    msg: "Warning: {{ inventory_hostname }} is passed over, because deployctl.cluster.site has not joined it."
  when: bootstrap_host.state not in ['member', 'damaged']

- name: Pass it over
  ansible.builtin.meta: end_host
  when: bootstrap_host.state not in ['member', 'damaged']

# One outside --limit will do.
- name: Choose the control plane that calls the API
  ansible.builtin.set_fact:
    bootstrap_leader: "{{ (bootstrap_control_planes | select('in', ansible_play_hosts) | list + bootstrap_control_planes) | first }}"
  run_once: true
