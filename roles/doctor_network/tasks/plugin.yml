- name: Read the plugin's configuration
  ansible.builtin.include_role:
    name: doctor
    tasks_from: script
  vars:
    doctor_code: "{{ lookup('ansible.builtin.file', ansible_parent_role_paths[0] ~ '/files/plugin.sh') }}"

- name: Judge it
  vars:
    plugin: "{{ doctor_output.stdout | from_json }}"
    advice: >-
      {{ 'Play deployctl.cluster.site, which has the original.' if plugin.routed
         else "Restart the network plugin's pod on this node, or install a plugin." }}
  when: plugin.known is truthy
  block:
    - name: Name a missing configuration
      ansible.builtin.set_fact:
        doctor_findings: "{{ doctor_findings + [finding] }}"
      vars:
        finding:
          subject: "{{ plugin.folder }}"
          summary: "{{ plugin.folder }} has no configuration of a network plugin"
          evidence: No file there ends in .conf, .conflist or .json, so no pod can start.
          fix: "{{ advice }}"
      when: not plugin.file

    - name: Parse the configuration
      ansible.builtin.set_fact:
        _doctor_network_programs: >-
          {{ (parts | map(attribute='type', default='') | list + parts | map(attribute='ipam.type', default='') | list) | select | unique | list }}
      vars:
        parts: "{{ (plugin.text | from_json).plugins | default([plugin.text | from_json]) }}"
      when: plugin.file is truthy

    - name: Name the programs that are missing
      ansible.builtin.set_fact:
        doctor_findings: "{{ doctor_findings + [finding] }}"
      vars:
        missing: "{{ _doctor_network_programs | reject('in', plugin.programs.split()) | list }}"
        finding:
          subject: "{{ plugin.bins }}"
          summary: The network plugin's {{ missing | join(' and ') }} is missing from {{ plugin.bins }}
          evidence: "{{ plugin.file }} needs it, so no new pod can start."
          fix: "{{ 'Reinstall the package kubernetes-cni, or else play deployctl.cluster.site.' if plugin.routed else advice }}"
      when: plugin.file is truthy and missing | length > 0
  rescue:
    - name: Name a configuration that cannot be read
      ansible.builtin.set_fact:
        doctor_findings: "{{ doctor_findings + [finding] }}"
      vars:
        finding:
          subject: "{{ plugin.file }}"
          summary: "{{ plugin.file }} is not valid JSON"
          evidence: "{{ _doctor_failure }}"
          fix: "{{ advice }}"
