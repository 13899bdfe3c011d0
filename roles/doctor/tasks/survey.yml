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

# A closed port shows only from the outside, and the hosts that are to be checked may not include a control plane.
- name: Try the other nodes' ports
  vars:
    wanted: ["10250", "2379", "2380", "{{ doctor_survey.api_server | default('') | regex_replace('.*:', '') }}"]
    targets: >-
      {% for other in _doctor_surveys | selectattr('address') if other.host != inventory_hostname -%}
      {% for port in other.ports.split() | unique | select('in', wanted) %}{{ other.address }}:{{ port }} {% endfor -%}
      {% endfor %}
  when: doctor_survey.api_server | default('') | length > 0 and 'doctor_network' in doctor_checks and 'network' not in doctor_skip
  block:
    - name: Connect to them
      ansible.builtin.import_tasks: script.yml
      vars:
        doctor_code: "{{ lookup('ansible.builtin.file', role_path ~ '/files/connect.sh') }}"
        doctor_arguments: "{{ (targets or '').split() }}"

    - name: Note those that cannot be reached
      ansible.builtin.set_fact:
        doctor_survey: "{{ doctor_survey | combine({'closed': doctor_output.stdout_lines}) }}"
  rescue:
    - name: Note that they could not be tried
      ansible.builtin.set_fact:
        doctor_report:
          - check: network
            status: unchecked
            summary: The other nodes' ports could not be tried
            evidence: "{{ _doctor_failure }}"
