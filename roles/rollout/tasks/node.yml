# A failure must reach the rescue on this host alone. batch.yml then stops the others.
- name: Change the node
  any_errors_fatal: false
  block:
    - name: Check that the cluster can lose the node
      ansible.builtin.script:
        cmd: health.sh dispensable {{ cluster_timeout | default(300) | int // 10 }}
      changed_when: false
      when: rollout_checks_quorum | bool

    - name: Change it, or put it back
      block:
        - name: Note what is healthy
          ansible.builtin.script:
            cmd: health.sh note
          changed_when: false

        - name: Save the node's files
          ansible.builtin.script:
            cmd: files.sh save {{ rollout_services | join(' ') | quote }} {{ rollout_files | map('quote') | join(' ') }}
          changed_when: false

        - name: Pass the API's address to another control plane
          ansible.builtin.script:
            cmd: health.sh hand_over {{ cluster_vip | quote }}
          changed_when: false
          when: _rollout_node.restarts_api and not rollout_interruption and cluster_vip is defined

        - name: Do the work
          ansible.builtin.include_role:
            name: "{{ rollout_role }}"
            tasks_from: "{{ rollout_work }}"

        - name: Restart the services
          ansible.builtin.script:
            cmd: files.sh restart {{ rollout_services | map('quote') | join(' ') }}
          vars:
            deployctl_effect: restart {{ rollout_services | join(' and ') }}
          when: rollout_services | length > 0

        - name: Wait for health
          ansible.builtin.import_tasks: health.yml

        - name: See that a worker still reaches the API
          ansible.builtin.script:
            cmd: health.sh witness {{ cluster_timeout | default(300) | int // 10 }}
          delegate_to: "{{ _rollout_witnesses | first | default(inventory_hostname) }}"
          environment:
            ROLLOUT_NODE: "{{ _rollout_witnesses | first | default(inventory_hostname) }}"
          ignore_unreachable: true
          changed_when: false
          when: rollout_address_files | length > 0

        - name: Finish the work
          ansible.builtin.include_role:
            name: "{{ rollout_role if rollout_finish else 'rollout' }}"
            tasks_from: "{{ rollout_finish or 'nothing' }}"
          when: rollout_finish | length > 0

        - name: Note that the node is done
          ansible.builtin.script:
            cmd: files.sh finish {{ rollout_address_files | map('quote') | join(' ') }}
          changed_when: false
      rescue:
        - name: Put the node back
          ansible.builtin.import_tasks: put_back.yml
  rescue:
    - name: Note why the node is left as it is
      ansible.builtin.set_fact:
        _rollout_failure: >-
          {{ _rollout_failure ~ ' ' ~ inventory_hostname ~ ' could not be brought back to health, and the next run begins with it: '
             if _rollout_failure else inventory_hostname ~ ' was not changed: ' }}{{ _rollout_complaint }}
