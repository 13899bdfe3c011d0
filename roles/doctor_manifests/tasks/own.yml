# Under check mode, this tells whether the roles would write anything.
- name: Play the role that holds the API's address
  ansible.builtin.include_role:
    name: "{{ _doctor_manifests_provider }}"
    tasks_from: "{{ {'bootstrap': 'restore_vip', 'keepalived': 'api_vip', 'kube_vip': 'main'}[_doctor_manifests_provider] }}"
