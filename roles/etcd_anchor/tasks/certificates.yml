- name: Create the certificate authorities
  ansible.builtin.script:
    cmd: make-authorities.sh {{ etcd_anchor_config_dir | quote }} {{ etcd_anchor_name | quote }}
  when: _etcd_anchor_authority_hosts is falsy and inventory_hostname == _etcd_anchor_players | first

# Every host signs for itself, so no node's key travels and the cluster survives the loss of any host.
- name: Share the authorities
  vars:
    source: "{{ (_etcd_anchor_authority_hosts + _etcd_anchor_players) | first }}"
  when: _etcd_anchor_host.authorities is falsy and inventory_hostname != source and (deployctl_planning is defined or not ansible_check_mode)
  no_log: true
  block:
    - name: Read the authorities
      ansible.builtin.slurp:
        src: "{{ etcd_anchor_config_dir }}/ca/{{ item }}"
      loop: [client.pem, peer.pem]
      delegate_to: "{{ source }}"
      register: _etcd_anchor_authorities

    - name: Store the authorities
      ansible.builtin.copy:
        dest: "{{ etcd_anchor_config_dir }}/ca/{{ item.item }}"
        content: "{{ item.content | b64decode }}"
        mode: "0600"
      loop: "{{ _etcd_anchor_authorities.results }}"
      diff: false

- name: Keep the certificates current
  vars:
    node_names: DNS:{{ inventory_hostname }},IP:{{ _etcd_anchor_cluster.addresses[inventory_hostname] }}
    service_names: "{{ lookup('ansible.builtin.template', _etcd_anchor_templates ~ '/service-names.njk') | trim }}"
    arguments: >-
      {{ etcd_anchor_config_dir | quote }} {{ etcd_anchor_certificate_days | int }} {{ etcd_anchor_renewal_days | int }}
      {{ node_names | quote }} {{ service_names | quote }}
  block:
    - name: See which certificates are due
      ansible.builtin.script:
        cmd: issue-certificates.sh check {{ arguments }}
      register: _etcd_anchor_due
      changed_when: false
      check_mode: false

    - name: Say which are due
      ansible.builtin.debug:
        msg: "{{ deployctl_effect }}"
      vars:
        deployctl_effect: "issue {{ _etcd_anchor_due.stdout | regex_findall('due: (\\S+)') | join(', ') }}"
      changed_when: true
      when: "ansible_check_mode and 'due:' in _etcd_anchor_due.stdout"

    - name: Issue the certificates that are due
      ansible.builtin.script:
        cmd: issue-certificates.sh issue {{ arguments }}
      when: "'due:' in _etcd_anchor_due.stdout"
