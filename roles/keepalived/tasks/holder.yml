- name: Look for the address on each node
  ansible.builtin.command:
    argv: [ip, -o, address, show, to, "{{ _keepalived_address }}"]
  loop: "{{ _keepalived_ready | select('in', groups.all) | list }}"
  delegate_to: "{{ item }}"
  changed_when: false
  register: _keepalived_sightings

- name: Count the holders
  ansible.builtin.set_fact:
    _keepalived_holders: "{{ _keepalived_sightings.results | selectattr('stdout') | map(attribute='item') | list }}"
    _keepalived_attempt: "{{ _keepalived_attempt | int + 1 }}"

- name: Judge the count
  vars:
    # A node that is silent or not in the inventory cannot be asked, and may be the holder.
    settled: >-
      {{ _keepalived_holders | length == 1
         or (_keepalived_holders | length == 0 and (_keepalived_ready is not subset(groups.all) or _keepalived_silent | length > 0)) }}
    patient: "{{ _keepalived_attempt | int * 2 < [keepalived_wait_timeout | int, 30] | min }}"
  block:
    - name: Check that exactly one node holds the address
      ansible.builtin.assert:
        that: settled | bool
        success_msg: "{{ _keepalived_address }} is held by {{ _keepalived_holders | first | default('no node of the inventory') }}."
        fail_msg: >-
          {{ _keepalived_address }} is held by {{ _keepalived_holders | join(' and ') or 'no node' }}.
          Two holders mean that VRRP does not pass between the nodes: set keepalived_unicast_peers.
          None means that the health check fails, or that another router uses VRID {{ keepalived_vrid }}.
      when: settled | bool or not patient | bool

    - name: Let the election finish
      ansible.builtin.wait_for:
        timeout: 2
      when: not settled | bool

    - name: Look again
      ansible.builtin.include_tasks: holder.yml
      when: not settled | bool
