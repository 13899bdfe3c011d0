- name: Take one step
  vars:
    _doctor_restarts: "{{ doctor_finding.restarts | default('') }}"
  block:
    - name: Begin without a refusal
      ansible.builtin.set_fact:
        doctor_refusal: ""

    - name: See whether etcd can spare this member
      ansible.builtin.include_role:
        name: doctor_etcd
        tasks_from: guard
      when: _doctor_restarts == 'etcd'

    - name: Mend it
      when: not doctor_refusal
      block:
        - name: Note the process that will be restarted
          ansible.builtin.import_tasks: script.yml
          vars:
            doctor_code: pids_of "$1"
            doctor_arguments: ["{{ _doctor_restarts }}"]
          when: _doctor_restarts is truthy

        - name: Keep its id
          ansible.builtin.set_fact:
            _doctor_pids: "{{ doctor_output.stdout | default('') }}"

        - name: Play the fix
          ansible.builtin.include_role:
            name: "{{ doctor_finding.role }}"
            tasks_from: fix

        - name: Wait for the restart
          when: _doctor_restarts is truthy and not doctor_refusal and not ansible_check_mode
          block:
            - name: Wait for the process to go
              ansible.builtin.import_tasks: script.yml
              vars:
                doctor_code: "{{ lookup('ansible.builtin.file', role_path ~ '/files/await-restart.sh') }}"
                doctor_arguments: ["{{ _doctor_restarts }}", "{{ _doctor_pids }}"]
                doctor_timeout: "{{ doctor_restart_timeout }}"

            - name: Wait for the member to be back
              ansible.builtin.include_role:
                name: doctor_etcd
                tasks_from: await
              when: _doctor_restarts == 'etcd' and _doctor_etcd_own.state | default('') == 'healthy'

    - name: Note the outcome
      ansible.builtin.set_fact:
        doctor_outcomes: "{{ doctor_outcomes + [{'outcome': 'refused' if doctor_refusal else 'done', 'reason': doctor_refusal}] }}"
  rescue:
    - name: Note the failure
      ansible.builtin.set_fact:
        doctor_outcomes: "{{ doctor_outcomes + [{'outcome': 'failed', 'reason': _doctor_failure}] }}"
