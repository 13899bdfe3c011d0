- name: Drain and reboot
  when: inventory_hostname in _reboot_due
  block:
    - name: Drain
      ansible.builtin.include_role:
        name: maintenance
        tasks_from: drain

    - name: Note which boot this is
      ansible.builtin.script:
        cmd: record.sh begin
      changed_when: false

    - name: Reboot
      ansible.builtin.reboot:
        reboot_timeout: "{{ cluster_reboot_timeout }}"
        msg: Reboot by deployctl.cluster.reboot
