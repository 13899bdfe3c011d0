- name: Give up the address
  ansible.builtin.command:
    argv: [ip, address, delete, "{{ doctor_finding.prefix }}", dev, "{{ doctor_finding.interface }}"]
