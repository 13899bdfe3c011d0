- name: Pass over a host whose pods cannot be judged
  ansible.builtin.set_fact:
    doctor_findings:
      - status: skipped
        summary: "{{ 'not a node' if not doctor_survey.kubelet else 'needs kubectl, the API and a ready Node' }}"
  when: doctor_survey.api != 'up' or doctor_survey.api_answer is not search('(?m)^' ~ (doctor_survey.node | regex_escape) ~ '[|]True[|]')

- name: Look at the node's pods
  ansible.builtin.include_role:
    name: doctor
    tasks_from: probe
  vars:
    doctor_script: pods.sh
    doctor_arguments: ["{{ doctor_survey.node }}", "{{ doctor_survey.api_server }}", "{{ etcd_anchor_name | default('app-etcd') }}"]
  when: doctor_findings | length == 0
