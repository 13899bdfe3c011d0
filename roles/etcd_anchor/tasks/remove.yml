- name: Stop if the host is not in this run
  ansible.builtin.fail:
    msg: "{{ node }} is not among the hosts of this run: {{ ansible_play_hosts | join(', ') }}"
  when: node not in ansible_play_hosts
  run_once: true

- name: Remove the member
  ansible.builtin.include_tasks: remove_member.yml
  when: inventory_hostname == node
