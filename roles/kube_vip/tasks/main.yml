- name: Run kube-vip as a static pod
  when: kube_vip_enabled | default(true) | bool
  block:
    - name: See what runs already
      ansible.builtin.import_tasks: read_pods.yml
      vars:
        _kube_vip_provider: kube_vip
        _kube_vip_pod_files:
          - "{{ kube_vip_manifest_dir }}/kube-vip.yml"
          - "{{ keepalived_api_manifest_dir | default(kube_vip_manifest_dir) }}/keepalived-api.yml"
          - "{{ keepalived_api_config_dir | default(kube_vip_config_dir ~ '/keepalived-api') }}/keepalived.conf"

    - name: Keep the running version and lease, unless the inventory names others
      ansible.builtin.set_fact:
        _kube_vip_running: "{{ pod | combine({'version': version}) | dict2items | selectattr('value') | items2dict }}"
      vars:
        pod: "{{ (_kube_vip_pods | map(attribute='kube_vip') | selectattr('image') | list + [{'image': ''}]) | first }}"
        version: "{{ pod.image | regex_findall(':v?([0-9]+[.][0-9]+[.][0-9]+[^/@]*)(?:@|$)') | join }}"

    - name: Check the settings
      ansible.builtin.assert:
        that: _kube_vip_rules | rejectattr('holds') | list | length == 0
        fail_msg: "{{ _kube_vip_rules | rejectattr('holds') | map(attribute='otherwise') | join(' ') }}"
        quiet: true

    - name: Warn of Kubernetes 1.29
      ansible.builtin.debug:
        msg: "Warning: early 1.29 kubelets ignore a static pod's host aliases, which kube-vip needs. Use the last patch release."
      when: _kube_vip_kubernetes is match('1[.]29[.][0-9]$')

    - name: See whether kubeadm has run
      ansible.builtin.stat:
        path: /var/lib/kubelet/config.yaml
        get_checksum: false
        get_mime: false
        get_attributes: false
      register: _kube_vip_kubelet_config

    - name: Create the manifest folder
      ansible.builtin.file:
        path: "{{ kube_vip_manifest_dir }}"
        state: directory

    # With BGP every node has the address there, and kube-vip leaves it when it stops. They would all go on answering.
    - name: Take an address that moves off the loopback interface
      ansible.builtin.command:
        argv: [ip, address, flush, dev, lo, to, "{{ before.address }}"]
      vars:
        before: "{{ _kube_vip_own_pods.kube_vip }}"
      changed_when: true
      when:
        - _kube_vip_kubelet_config.stat.exists and before.interface == 'lo' and before.address is match('[0-9.]+$|.*:')
        - kube_vip_interface != 'lo' or kube_vip_address != before.address

    - name: Write the static pod
      ansible.builtin.template:
        src: "{{ _kube_vip_templates }}/pod.yml.njk"
        dest: "{{ kube_vip_manifest_dir }}/kube-vip.yml"
        mode: "0640"
      no_log: "{{ _kube_vip_has_secret }}"
      register: _kube_vip_manifest

    - name: Tell the bootstrap what a rollout needs to know
      ansible.builtin.set_fact:
        _kube_vip_change:
          is_due: "{{ _kube_vip_manifest is changed }}"
          settings: ["{{ 'kube_vip_*' if image == before.image else 'kube_vip_version or kube_vip_image_*' }}"]
          files: ["{{ kube_vip_manifest_dir }}/kube-vip.yml"]
          images: ["{{ image }}"]
          interruption: "{{ 'the old and the new kube-vip do not elect a holder together' if before.leasename != leasename else '' }}"
      vars:
        before: "{{ _kube_vip_own_pods.kube_vip }}"
        image: "{{ kube_vip_image_repo }}:{{ kube_vip_image_tag }}"
        leasename: "{{ kube_vip_leasename if kube_vip_leader_election_enabled | bool else '' }}"
