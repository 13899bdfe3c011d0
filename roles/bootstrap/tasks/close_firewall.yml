- name: Close what was opened in the firewall
  ansible.builtin.script:
    cmd: firewall.sh close
  environment: "{{ bootstrap_environment }}"
  register: bootstrap_firewall
  changed_when: "'changed' in bootstrap_firewall.stdout"
