- name: First
  hosts: web
  gather_facts: false
  serial: 2
  vars:
    ara_playbook_name: The site
    ara_playbook_labels: [one, "{{ 'two' }}"]
    file: "{{ playbook_dir }}/../{{ inventory_hostname }}.txt"
  roles: [web]
  tasks:
    - name: Say {{ inventory_hostname }}
      ansible.builtin.debug:
        msg: "hello {{ inventory_hostname }}"
    - command: echo free form
      changed_when: false
    - name: Skipped
      debug: {msg: never}
      when: false
    - name: Items
      debug: {msg: "{{ item }}"}
      with_items: [a, b]
      when: item == 'a'
    - name: A failing item
      fail: {msg: no}
      loop: [x]
      ignore_errors: true
    - name: Hidden
      command: echo hunter2-hidden
      no_log: true
    - name: Hidden items
      debug: {msg: "{{ item }}"}
      loop: [hunter2-hidden]
      no_log: true
    - name: Tried again
      debug: {msg: again}
      register: tried
      until: tried.attempts == 2
      delay: 0
    - meta: flush_handlers
    - meta: end_host
      when: false
    - name: Include
      include_tasks: more.yml
    - name: Include items
      include_tasks: more.yml
      loop: [1]
    - block:
        - name: Rescued
          fail: {msg: broken}
      rescue:
        - name: Delegated
          set_fact: {colour: blue, cacheable: true}
          delegate_to: localhost
    - name: For the workflow
      set_stats:
        data: {release: 7}
        aggregate: false
- hosts: nobody
  tasks:
    - debug:
