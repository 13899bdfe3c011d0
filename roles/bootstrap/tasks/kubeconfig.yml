- name: Read the administrator's kubeconfig
  ansible.builtin.slurp:
    src: /etc/kubernetes/admin.conf
  register: bootstrap_admin_conf
  no_log: true
  when: inventory_hostname == bootstrap_leader

- name: Keep it on the controller
  when: inventory_hostname == bootstrap_leader
  delegate_to: localhost
  vars:
    ansible_become: false
  block:
    - name: Make the kubeconfig's folder  # noqa: risky-file-permissions
      ansible.builtin.file:
        path: "{{ cluster_kubeconfig_dest | dirname | default('.', true) }}"
        state: directory

    - name: Write {{ cluster_kubeconfig_dest }}
      ansible.builtin.copy:
        dest: "{{ cluster_kubeconfig_dest }}"
        content: "{{ bootstrap_admin_conf.content | b64decode }}"
        mode: "0600"
      no_log: true
