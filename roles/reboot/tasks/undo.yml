- name: Uncordon
  ansible.builtin.include_role:
    name: maintenance
    tasks_from: uncordon
