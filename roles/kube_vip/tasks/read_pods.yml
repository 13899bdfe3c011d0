# For both providers of an address. Gives `_kube_vip_pods`: what read-pods.sh found on this host, then on its peers.
- name: Read the static pods that hold an address
  vars:
    command: read-pods.sh {{ _kube_vip_pod_files | map('quote') | join(' ') }}
    peers: "{{ groups.kube_control_plane | default(ansible_play_hosts_all, true) | reject('eq', inventory_hostname) | list }}"
    peers_that_looked: "{{ peers | map('extract', hostvars) | selectattr('_kube_vip_own_pods', 'defined') | map(attribute='inventory_hostname') | list }}"
  block:
    - name: Read the host's own static pods
      ansible.builtin.script:
        cmd: "{{ command }}"
      register: _kube_vip_own_reading
      changed_when: false
      check_mode: false

    - name: Note them for its peers
      ansible.builtin.set_fact:
        _kube_vip_own_pods: "{{ _kube_vip_own_reading.stdout | from_json }}"

    - name: For a host that has none yet, read those of the peers outside this run
      ansible.builtin.script:
        cmd: "{{ command }}"
      loop: "{{ [] if _kube_vip_own_pods[_kube_vip_provider].image else peers | reject('in', peers_that_looked) | list }}"
      delegate_to: "{{ item }}"
      register: _kube_vip_peer_readings
      ignore_unreachable: true
      changed_when: false
      check_mode: false

    - name: Note what the host and its peers run
      ansible.builtin.set_fact:
        _kube_vip_pods: >-
          {{ [_kube_vip_own_pods] + peers_that_looked | map('extract', hostvars, '_kube_vip_own_pods') | list
             + _kube_vip_peer_readings.results | default([]) | selectattr('rc', 'defined') | map(attribute='stdout') | map('from_json') | list }}

    - name: Warn that the peers' version is not known
      ansible.builtin.debug:
        msg: "Warning: {{ silent | join(', ') }} did not answer, so this host may get another {{ _kube_vip_provider }} image than they run."
      vars:
        silent: "{{ _kube_vip_peer_readings.results | default([]) | selectattr('unreachable', 'defined') | map(attribute='item') | list }}"
      when: silent is truthy and _kube_vip_pods | selectattr(_kube_vip_provider ~ '.image') | list is falsy

    - name: Warn of an image that differs from a peer's
      ansible.builtin.debug:
        msg: "Warning: the control planes run {{ images | join(' and ') }}. Each keeps its own until the inventory sets {{ _kube_vip_image_variable }}."
      vars:
        images: "{{ _kube_vip_pods | map(attribute=_kube_vip_provider ~ '.image') | select | unique | list }}"
      when: images | length > 1

    - name: Where no manifest is left, ask containerd
      ansible.builtin.include_tasks: recall_image.yml
      when: _kube_vip_pods | selectattr(_kube_vip_provider ~ '.image') | list is falsy
