- name: Note when the probes begin
  ansible.builtin.set_fact:
    bootstrap_probe_start: "{{ now().timestamp() }}"
  run_once: true

- name: Probe
  ansible.builtin.import_tasks: probe.yml

# The leader is the control plane that speaks for the cluster, or that will create it.
- name: Choose the leader
  ansible.builtin.set_fact:
    bootstrap_leader: "{{ (bootstrap_member_control_planes + bootstrap_control_planes + ['']) | first }}"
    bootstrap_probe_seconds: "{{ now().timestamp() - bootstrap_probe_start | float }}"
  run_once: true

- name: List what is wrong with the host
  ansible.builtin.set_fact:
    bootstrap_problems: "{{ lookup('ansible.builtin.template', bootstrap_templates ~ '/host-problems.yml.njk') | default('', true) | from_yaml }}"

- name: Stop if anything is wrong
  ansible.builtin.fail:
    msg: "{{ lookup('ansible.builtin.template', bootstrap_templates ~ '/problem-table.txt.njk') }}"
  vars:
    of_cluster: "{{ lookup('ansible.builtin.template', bootstrap_templates ~ '/cluster-problems.yml.njk') | default('', true) | from_yaml }}"
    problems: "{{ [of_cluster, ansible_play_hosts | map('extract', hostvars, 'bootstrap_problems') | list] | flatten }}"
  when: problems | length > 0
  run_once: true
