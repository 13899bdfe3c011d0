- name: Hold the API server's address with a static pod
  vars:
    _keepalived_instance: "{{ _keepalived_for_api }}"
  block:
    - name: Check the settings
      ansible.builtin.import_tasks: check.yml

    - name: Create the folders
      ansible.builtin.file:
        path: "{{ item }}"
        state: directory
      loop: ["{{ keepalived_api_config_dir }}", "{{ keepalived_api_manifest_dir }}"]

    - name: Write the configuration
      ansible.builtin.template:
        src: "{{ _keepalived_templates }}/keepalived.conf.njk"
        dest: "{{ keepalived_api_config_dir }}/keepalived.conf"
        mode: "0600"
      no_log: "{{ keepalived_api_password is truthy }}"
      register: _keepalived_api_config

    - name: Write the scripts
      ansible.builtin.copy:
        content: "{{ _keepalived_scripts[item] }}"
        dest: "{{ keepalived_api_config_dir }}/{{ item }}"
        mode: "0644"
      loop: [start.sh, health.sh]
      register: _keepalived_api_scripts

    - name: Write the static pod
      ansible.builtin.template:
        src: "{{ _keepalived_templates }}/api-pod.yml.njk"
        dest: "{{ keepalived_api_manifest_dir }}/keepalived-api.yml"
        mode: "0640"
      register: _keepalived_api_manifest
