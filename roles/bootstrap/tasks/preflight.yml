- name: Note when the probes begin
  ansible.builtin.set_fact:
    bootstrap_probe_start: "{{ now().timestamp() }}"
  run_once: true

- name: Probe
  ansible.builtin.import_tasks: probe.yml

- name: Note how long they took
  ansible.builtin.set_fact:
    bootstrap_probe_seconds: "{{ now().timestamp() - bootstrap_probe_start | float }}"
  run_once: true

# The leader is the control plane that speaks for the cluster, or that will create it.
- name: Choose the leader
  ansible.builtin.set_fact:
    bootstrap_leader: "{{ (serving + bootstrap_member_control_planes + bootstrap_control_planes + ['']) | first }}"
  vars:
    listening: "{{ bootstrap_probed | selectattr('ports', 'contains', kube_apiserver_port | string) | map(attribute='name') | list }}"
    serving: "{{ bootstrap_member_control_planes | select('in', listening) | list }}"
  run_once: true

- name: Choose the versions
  ansible.builtin.import_tasks: versions.yml
  any_errors_fatal: true

- name: List what is wrong with the host
  ansible.builtin.set_fact:
    bootstrap_problems: "{{ lookup('ansible.builtin.template', bootstrap_templates ~ '/host-problems.yml.njk') | default('', true) | from_yaml or [] }}"

- name: Check the system
  ansible.builtin.import_tasks: check_system.yml
  any_errors_fatal: true

- name: Check the programs to be installed
  ansible.builtin.import_tasks: check_programs.yml
  any_errors_fatal: true

- name: Add what is wrong with the whole
  ansible.builtin.set_fact:
    bootstrap_all_problems: "{{ [of_cluster, ansible_play_hosts | map('extract', hostvars, 'bootstrap_problems') | list] | flatten }}"
  vars:
    of_cluster: "{{ lookup('ansible.builtin.template', bootstrap_templates ~ '/cluster-problems.yml.njk') | default('', true) | from_yaml }}"
  run_once: true

- name: Stop if anything is wrong
  ansible.builtin.import_tasks: stop_on_problems.yml
