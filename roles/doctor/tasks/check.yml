- name: Make one check
  vars:
    _doctor_check: "{{ _doctor_role | regex_replace(_doctor_name_prefix, '') }}"
  block:
    - name: Begin without findings
      ansible.builtin.set_fact:
        doctor_findings: "{{ [{'status': 'skipped', 'summary': 'listed in doctor_skip'}] if _doctor_check in doctor_skip else [] }}"

    - name: Play the check's role
      ansible.builtin.include_role:
        name: "{{ _doctor_role }}"
      when: _doctor_check not in doctor_skip

    - name: See that the findings have the right form
      ansible.builtin.assert:
        that:
          - doctor_findings is sequence and doctor_findings is not mapping and doctor_findings is not string
          - doctor_findings | selectattr('summary', 'undefined') | list | length == 0
          - doctor_findings | map(attribute='status', default='problem') | list is subset(['problem', 'unchecked', 'skipped'])
        fail_msg: doctor_findings must be a list of mappings, each with a summary. A status is problem, unchecked or skipped.
        quiet: true
  rescue:
    - name: Note that the check could not be made
      ansible.builtin.set_fact:
        doctor_findings:
          - status: unchecked
            summary: The check failed at '{{ ansible_failed_task.name }}'
            evidence: "{{ _doctor_failure }}"
  always:
    - name: Add the findings to the report
      ansible.builtin.set_fact:
        doctor_report: >-
          {{ doctor_report + [{'status': 'problem', 'check': _doctor_check, 'role': _doctor_role}]
             | product(doctor_findings or [{'status': 'ok', 'summary': ''}]) | map('combine') | list }}
