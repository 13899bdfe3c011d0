- name: Hold the API server's address with a static pod
  vars:
    _keepalived_instance: "{{ _keepalived_for_api }}"
  block:
    - name: Check the settings
      ansible.builtin.import_tasks: check.yml

    - name: See what runs already
      ansible.builtin.include_role:
        name: kube_vip
        tasks_from: read_pods
      vars:
        _kube_vip_provider: keepalived
        _kube_vip_pod_files:
          - "{{ kube_vip_manifest_dir }}/kube-vip.yml"
          - "{{ keepalived_api_manifest_dir }}/keepalived-api.yml"
          - "{{ keepalived_api_config_dir }}/keepalived.conf"

    - name: Refuse an address that kube-vip holds
      ansible.builtin.assert:
        that: _keepalived_address not in _kube_vip_pods | map(attribute='kube_vip.address') | map('lower') | list
        fail_msg: >-
          kube-vip holds {{ _keepalived_address }} already, and two nodes would answer for it.
          To use keepalived, set kube_vip_enabled to false and delete the manifest kube-vip.yml on every control plane.
        quiet: true

    - name: Choose the image
      ansible.builtin.import_tasks: keep_image.yml
      vars:
        _keepalived_running_image: "{{ (_kube_vip_pods | map(attribute='keepalived.image') | select | list + ['']) | first }}"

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

    - name: Read the configuration that is still in place
      ansible.builtin.slurp:
        src: "{{ keepalived_api_config_dir }}/keepalived.conf"
      register: _keepalived_api_running
      failed_when: false
      no_log: true
      when: _keepalived_api_config is changed and _kube_vip_own_pods.keepalived.address is truthy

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

    - name: Tell the bootstrap what a rollout needs to know
      ansible.builtin.set_fact:
        _keepalived_api_change:
          is_due: "{{ [_keepalived_api_config, _keepalived_api_scripts, _keepalived_api_manifest] | select('changed') | list | length > 0 }}"
          settings: ["{{ 'keepalived_api_*' if keepalived_image == _kube_vip_own_pods.keepalived.image else 'keepalived_image' }}"]
          files: ["{{ keepalived_api_config_dir }}", "{{ keepalived_api_manifest_dir }}/keepalived-api.yml"]
          images: ["{{ keepalived_image }}"]
          interruption: "{{ 'keepalived with another VRID, password or way of sending does not hear the old one' if is_deaf else '' }}"
      vars:
        wire: (?m)^ *(virtual_router_id .*|auth_pass .*|include /tmp/peers.conf)$
        is_deaf: >-
          {{ _keepalived_api_running.content is defined
             and _keepalived_api_running.content | b64decode | regex_findall(wire) != _keepalived_config | regex_findall(wire) }}
