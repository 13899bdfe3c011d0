- name: Look for the manifest that is to stay
  ansible.builtin.stat:
    path: "{{ doctor_finding.needs | default('/') }}"
    get_checksum: false
    get_mime: false
    get_attributes: false
  register: _doctor_manifests_rightful

- name: Refuse to take away a pod's only manifest
  ansible.builtin.set_fact:
    doctor_refusal: The pod runs from this file alone. Rename it to {{ doctor_finding.needs }}.
  when: not _doctor_manifests_rightful.stat.exists

# A copy and a removal, unlike mv, can be rolled back.
- name: Move the file
  when: not doctor_refusal
  block:
    - name: Copy it
      ansible.builtin.import_tasks: copy.yml
      vars:
        _doctor_manifests_source: "{{ doctor_finding.subject }}"
        _doctor_manifests_target: "{{ doctor_manifests_stray_dir }}/{{ doctor_finding.subject | basename }}.{{ now(utc=true, fmt='%Y%m%dT%H%M%S') }}"

    - name: Take it out of kubelet's folder
      ansible.builtin.file:
        path: "{{ doctor_finding.subject }}"
        state: absent
