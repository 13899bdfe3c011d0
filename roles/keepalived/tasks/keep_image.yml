- name: Keep the running image, unless the inventory names another
  ansible.builtin.set_fact:
    _keepalived_running: "{{ dict(['repository', 'tag'] | zip(_keepalived_running_image | regex_findall('^(.+)/keepalived:(.+)$') | flatten)) }}"
