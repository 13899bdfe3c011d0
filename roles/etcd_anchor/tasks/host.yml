- name: Look for an existing member
  ansible.builtin.script:
    cmd: probe.sh {{ ([etcd_anchor_config_dir, etcd_anchor_data_dir, _etcd_anchor_manifest] + _etcd_anchor_ports) | map('quote') | join(' ') }}
  register: _etcd_anchor_probe
  changed_when: false
  check_mode: false

- name: Note what is there
  ansible.builtin.set_fact:
    _etcd_anchor_host: "{{ _etcd_anchor_probe.stdout | from_json | combine({'name': inventory_hostname}) }}"

- name: Check the hosts
  ansible.builtin.import_tasks: check.yml
  vars:
    _etcd_anchor_rules: "{{ _etcd_anchor_host_rules }}"

- name: Make the folders
  ansible.builtin.file:
    path: "{{ item }}"
    state: directory
    mode: "0700"
  loop:
    - "{{ etcd_anchor_config_dir }}/ca"
    - "{{ etcd_anchor_config_dir }}/tls"
    - "{{ etcd_anchor_config_dir }}/state"
    - "{{ etcd_anchor_data_dir }}"
    - "{{ etcd_anchor_snapshot_dir }}"

- name: Provide the certificates
  ansible.builtin.import_tasks: certificates.yml

- name: Mark the host that founds the cluster
  ansible.builtin.copy:
    dest: "{{ etcd_anchor_config_dir }}/state/bootstrap"
    content: ""
    mode: "0600"
  when: _etcd_anchor_is_new | bool and inventory_hostname == _etcd_anchor_players | first
