ansible_connection: local
ansible_python_interpreter: "{{ ansible_playbook_python }}"
out: "{{ playbook_dir }}/out-{{ inventory_hostname }}"
who: "dear {{ inventory_hostname }}"
ports: {web: "{{ 40 * 2 }}", plain: [1, 2]}
never_used: "{{ lookup('pipe', 'touch ' ~ playbook_dir ~ '/evaluated') }}"
broken: "{{ no_such_variable }}"
