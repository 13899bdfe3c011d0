- name: Compare this collection's manifest with what its role would write
  when: _doctor_manifests_provider is truthy
  block:
    - name: See whether it is there
      ansible.builtin.stat:
        path: "{{ _doctor_manifests_own }}"
        get_checksum: false
        get_mime: false
        get_attributes: false
      register: _doctor_manifests_file

    - name: Play the role
      ansible.builtin.import_tasks: own.yml

    - name: Note a difference
      ansible.builtin.set_fact:
        doctor_findings:
          - subject: "{{ _doctor_manifests_own }}"
            summary: >-
              {{ _doctor_manifests_own | basename }}
              {{ 'is missing' if not _doctor_manifests_file.stat.exists
                 else 'has drifted' if _doctor_manifests_results[0] is changed else 'has a configuration that has drifted' }}
            evidence: The role {{ _doctor_manifests_provider }} would write {{ written }}.
            fix: Write it again from the inventory.
            repair: own
      vars:
        written: "{{ _doctor_manifests_own if _doctor_manifests_results[0] is changed else 'the files that the pod mounts' }}"
      when: _doctor_manifests_results | select('changed') | list | length > 0
  rescue:
    - name: Note that it could not be compared
      ansible.builtin.set_fact:
        doctor_findings:
          - status: unchecked
            subject: "{{ _doctor_manifests_own }}"
            summary: "{{ _doctor_manifests_own | basename }} could not be compared with what the role would write"
            evidence: "{{ _doctor_failure }}"

- name: Look at kubeadm's manifests, and at what lies beside them
  ansible.builtin.include_role:
    name: doctor
    tasks_from: probe
  vars:
    doctor_script: manifests.sh
    doctor_arguments: "{{ [_doctor_manifests_copies, doctor_manifests_stray_dir] + _doctor_manifests_known + doctor_manifests_allowed }}"
