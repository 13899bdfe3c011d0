- name: Write this collection's manifest again
  ansible.builtin.include_tasks: own.yml
  when: doctor_finding.repair == 'own'

- name: Copy one of kubeadm's manifests
  ansible.builtin.include_tasks: copy.yml
  vars:
    _doctor_manifests_source: "{{ doctor_finding.reference if doctor_finding.repair == 'restore' else doctor_finding.subject }}"
    _doctor_manifests_target: "{{ doctor_finding.subject if doctor_finding.repair == 'restore' else doctor_finding.reference }}"
  when: doctor_finding.repair in ['restore', 'adopt']

- name: Move a stray file away
  ansible.builtin.include_tasks: move.yml
  when: doctor_finding.repair == 'move'
