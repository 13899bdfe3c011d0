- name: Look at the host
  ansible.builtin.script:
    cmd: >-
      probe.sh {{ cluster_vip | quote }} {{ cluster_interface | quote }} {{ cluster_address | quote }}
      {{ kube_pods_subnet | quote }} {{ kube_service_addresses | quote }} {{ cluster_timeout | int }}
  environment: "{{ bootstrap_environment }}"
  register: bootstrap_probe
  changed_when: false
  check_mode: false

- name: Note what was found
  ansible.builtin.set_fact:
    bootstrap_host: "{{ bootstrap_probe.stdout_lines | select('match', '{') | last | from_json | combine({'name': inventory_hostname}) }}"
  when: bootstrap_probe is not unreachable
