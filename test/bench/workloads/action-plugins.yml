# Action plugins of the three usual sorts: one that writes a file through `copy`, one that only computes, and one that
# runs a module and a command.
- hosts: nodes
  become: true
  gather_facts: false
  vars:
    root: /opt/bench/actions
    services: [api, scheduler, worker, gateway, metrics]
    base__limits: {open_files: 1024, processes: 512}
    site__limits: {open_files: 65536, memory: "{{ 4 * 1024 }}"}
    overrides:
      DEFAULT: {debug: "false", node: "{{ inventory_hostname }}"}
      database: {pool_size: 20}
  tasks:
    - name: Make the folder
      ansible.builtin.file:
        path: "{{ root }}"
        state: directory
        mode: "0755"

    - name: Merge the limits
      merged_vars:
        suffix: __limits
        name: limits

    - name: Choose the ports
      stable_port:
        service: "{{ item }}"
        first: 20000
        count: 1000
      loop: "{{ services }}"
      register: ports

    - name: Configure the services
      merged_config:
        src: service.conf.j2
        overrides: "{{ overrides }}"
        dest: "{{ root }}/{{ item.item }}.conf"
        mode: "0640"
      loop: "{{ ports.results }}"
      loop_control:
        label: "{{ item.item }}"

    - name: Check the configurations
      checked_file:
        path: "{{ root }}/{{ item }}.conf"
        command: grep -c =
      loop: "{{ services }}"

    - name: Configure the supervisor
      merged_config:
        src: service.conf.j2
        dest: "{{ root }}/supervisor.conf"
        mode: "0644"
      vars:
        item: {item: supervisor, port: 9001}

    - name: Check its configuration
      checked_file:
        path: "{{ root }}/supervisor.conf"
        command: wc -l
