- name: Note that the node is done
  ansible.builtin.script:
    cmd: certificates.sh finish
  changed_when: false
