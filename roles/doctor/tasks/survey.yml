- name: Forget the last survey
  ansible.builtin.set_fact:
    doctor_survey: {}
    doctor_report: []

- name: Survey the host
  vars:
    node_name: "{{ kube_override_hostname | default(inventory_hostname, true) | lower }}"
  environment:
    NODE_NAME: "{{ node_name }}"
  block:
    - name: Run the survey
      ansible.builtin.import_tasks: script.yml
      vars:
        doctor_code: "{{ lookup('ansible.builtin.file', role_path ~ '/files/survey.sh') }}"
        doctor_arguments: "{{ _doctor_vips | select | list }}"

    - name: Note what was found
      ansible.builtin.set_fact:
        doctor_survey: "{{ doctor_output.stdout | from_json | combine(more) }}"
      vars:
        more:
          host: "{{ inventory_hostname }}"
          node: "{{ node_name }}"
          vips: "{{ _doctor_vips }}"
  rescue:
    - name: Note that the host could not be surveyed
      ansible.builtin.set_fact:
        doctor_report:
          - check: survey
            status: unchecked
            summary: The host could not be looked at
            evidence: "{{ _doctor_failure }}"
            fix: The checks need root. See that the login user can become root.
