- name: Choose the versions
  ansible.builtin.include_role:
    name: bootstrap
    tasks_from: versions

- name: Stop without a version to go to
  ansible.builtin.fail:
    msg: Set kube_version to the version to upgrade to. {{ inventory_hostname }} has {{ bootstrap_version }}.
  when: "'kube_version' in bootstrap_unnamed | map(attribute='variable') or bootstrap_version is not match('1[.][0-9]+[.][0-9]+$')"

- name: Read the host's manifests
  ansible.builtin.script:
    cmd: upgrade.sh look
  register: _upgrade_look
  changed_when: false
  check_mode: false

- name: Ask which versions run
  ansible.builtin.script:
    cmd: upgrade.sh survey
  delegate_to: "{{ bootstrap_leader }}"
  run_once: true
  register: _upgrade_survey
  changed_when: false
  check_mode: false
  until: _upgrade_survey is succeeded
  retries: 15
  delay: "{{ bootstrap_retry_delay }}"

- name: Note what was found
  ansible.builtin.set_fact:
    _upgrade_host: "{{ _upgrade_look.stdout_lines | select('match', '{') | last | from_json }}"
    _upgrade_cluster: "{{ _upgrade_survey.stdout_lines | select('match', '{') | last | from_json }}"
    bootstrap_problems: []

- name: Note what is left to do
  ansible.builtin.set_fact:
    _upgrade_node:
      name: "{{ inventory_hostname }}"
      has_begun: "{{ bootstrap_version in _upgrade_host.versions }}"
      control_plane_is_due: "{{ control_plane_is_due | bool }}"
      kubelet_is_due: "{{ kubelet_is_due | bool }}"
      is_due: "{{ control_plane_is_due | bool or kubelet_is_due | bool }}"
  vars:
    control_plane_is_due: "{{ _upgrade_host.is_unfinished or _upgrade_host.versions | reject('eq', bootstrap_version) | list | length > 0 }}"
    kubelet_is_due: "{{ [bootstrap_host.kubelet_version, _upgrade_cluster.kubelets.get(inventory_hostname)] | unique | list != [bootstrap_version] }}"

- name: Check the new programs as for a new host
  when: _upgrade_node.is_due
  vars:
    bootstrap_is_member: false
  block:
    - name: Check the system
      ansible.builtin.include_role:
        name: bootstrap
        tasks_from: check_system

    - name: Keep what depends on the version
      ansible.builtin.set_fact:
        bootstrap_problems: "{{ bootstrap_problems | selectattr('check', 'eq', 'cgroups') | list }}"

    - name: Check where the programs come from
      ansible.builtin.include_role:
        name: bootstrap
        tasks_from: check_programs

- name: Refuse what kubeadm or the version skew policy does not allow
  ansible.builtin.set_fact:
    bootstrap_problems: "{{ bootstrap_problems + [{'host': inventory_hostname, 'check': item.check, 'text': item.text}] }}"
  vars:
    own: "{{ (_upgrade_host.versions + [bootstrap_host.kubelet_version]) | select('match', '[0-9]') | list }}"
    newer: "{{ own | select('version', bootstrap_version, '>') | list }}"
    behind: "{{ _upgrade_host.versions | select('match', '[0-9]') | select('version', '1.' ~ (_upgrade_minor | int - 1), '<') | list }}"
    outside: "{{ _upgrade_cluster.kubelets | reject('in', ansible_play_hosts) | list }}"
    old_servers: "{{ _upgrade_cluster.servers | dict2items | rejectattr('value', 'eq', bootstrap_version) | map(attribute='key') | list }}"
    old_kubelets: >-
      {{ _upgrade_cluster.kubelets | dict2items | selectattr('value', 'version', '1.' ~ (_upgrade_minor | int - 3), '<')
         | map(attribute='key') | list }}
    speaks_for_all: "{{ inventory_hostname == ansible_play_hosts | first }}"
    containerd: "{{ bootstrap_system.versions.containerd | default(bootstrap_system.versions.packaged_containerd) | default('2') }}"
  loop:
    - check: version
      applies: "{{ newer | length > 0 }}"
      text: runs {{ newer | unique | join(' and ') }}, and cannot go back to {{ bootstrap_version }} other than by deployctl.cluster.restore
    - check: version
      applies: "{{ behind | length > 0 }}"
      text: runs {{ behind | join(' and ') }}, and cannot skip a minor on the way to {{ bootstrap_version }}; upgrade to the next one first
    - check: version
      applies: "{{ speaks_for_all | bool and old_kubelets | length > 0 and behind | length == 0 }}"
      text: would be more than three minors ahead of the kubelet of {{ old_kubelets | join(', ') }}; upgrade that to the cluster's version first
    - check: reach
      applies: "{{ speaks_for_all | bool and old_servers | select('in', outside) | list | length > 0 }}"
      text: cannot be upgraded without {{ old_servers | select('in', outside) | join(', ') }}, since all control planes come before any kubelet
    - check: reach
      applies: "{{ speaks_for_all | bool and cluster_install == 'offline' and old_servers | length > 0 and outside | length > 0 }}"
      text: would move kube-proxy to an image that {{ outside | join(', ') }} cannot get; play all nodes together
    - check: manifests
      applies: "{{ _upgrade_host.strays | length > 0 }}"
      text: has {{ _upgrade_host.strays | join(', ') }}, which kubelet may run in place of the new manifest; move it out of that folder
    - check: cluster
      applies: "{{ not bootstrap_is_member or inventory_hostname not in _upgrade_cluster.kubelets or 'unknown' in _upgrade_host.versions }}"
      text: has lost its kubelet.conf, its Node or a manifest; see 'deployctl doctor'
    - check: containerd
      applies: "{{ _upgrade_minor | int >= 38 and containerd is version('2', '<') }}"
      text: runs containerd {{ containerd }}, with which kubelet {{ bootstrap_version }} does not start; upgrade that first
  loop_control:
    label: "{{ item.check }}"
  when: item.applies | bool

- name: Stop if anything is wrong
  ansible.builtin.include_role:
    name: bootstrap
    tasks_from: stop_on_problems
  vars:
    bootstrap_all_problems: "{{ ansible_play_hosts | map('extract', hostvars, 'bootstrap_problems') | flatten }}"

- name: Check the drains
  ansible.builtin.include_role:
    name: maintenance
    tasks_from: check_drain
  vars:
    maintenance_nodes: "{{ _upgrade_nodes | selectattr('kubelet_is_due') | map(attribute='name') | list }}"
