- name: Pass over a host that is no node
  ansible.builtin.set_fact:
    doctor_findings: [{status: skipped, summary: not a node}]
  when: not doctor_survey.kubelet

- name: Look at the node's network
  when: doctor_survey.kubelet is truthy
  block:
    - name: Look at forwarding, routes, kube-proxy and ports
      ansible.builtin.include_role:
        name: doctor
        tasks_from: probe
      vars:
        doctor_script: node.sh
        closed: >-
          {% for other in _doctor_surveys -%}
          {% for line in other.closed | default([]) if line.startswith(doctor_survey.address ~ ':') %}{{ other.host }} {{ line }}|{% endfor -%}
          {% endfor %}
        doctor_arguments: >-
          {{ [_doctor_surveys | map(attribute='proxy') | select | first | default('')] + (closed or '').split('|') | select | list }}

    - name: Look at the network plugin
      ansible.builtin.import_tasks: plugin.yml
