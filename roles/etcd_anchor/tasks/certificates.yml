- name: Create the certificate authorities
  ansible.builtin.script:
    cmd: make-authorities.sh {{ etcd_anchor_config_dir | quote }} {{ etcd_anchor_name | quote }}
  when: _etcd_anchor_authority_hosts is falsy and inventory_hostname == _etcd_anchor_players | first

# Every host signs for itself, so no node's key travels and the cluster survives the loss of any host.
- name: Share the authorities
  vars:
    source: "{{ (_etcd_anchor_authority_hosts + _etcd_anchor_players) | first }}"
  when: _etcd_anchor_host.authorities is falsy and inventory_hostname != source and not ansible_check_mode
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

- name: Issue the certificates that are due
  ansible.builtin.script:
    cmd: >-
      issue-certificates.sh {{ 'check' if ansible_check_mode else 'issue' }} {{ etcd_anchor_config_dir | quote }}
      {{ etcd_anchor_certificate_days | int }} {{ etcd_anchor_renewal_days | int }}
      {{ node_names | quote }} {{ service_names | quote }}
  vars:
    node_names: DNS:{{ inventory_hostname }},IP:{{ _etcd_anchor_cluster.addresses[inventory_hostname] }}
    service_names: "{{ lookup('ansible.builtin.template', _etcd_anchor_templates ~ '/service-names.njk') | trim }}"
  register: _etcd_anchor_issued
  changed_when: "'due:' in _etcd_anchor_issued.stdout"
  check_mode: false
