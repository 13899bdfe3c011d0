# A rollback would put these files back on all nodes at once.
- name: Change the node's files
  vars:
    parts: "{{ bootstrap_changes | map(attribute='part') | list }}"
    deployctl_point_of_no_return: "{{ bootstrap_rollback_advice }}"
  block:
    - name: Install containerd's programs
      ansible.builtin.include_tasks: install_folder.yml
      when: "'programs' in parts or 'cni' in parts"

    - name: Configure containerd
      ansible.builtin.template:
        src: "{{ bootstrap_templates }}/containerd.toml.njk"
        dest: /etc/containerd/config.toml
        mode: "0644"
        backup: true
      when: "'containerd' in parts"

    - name: Replace the pod that holds the address
      ansible.builtin.include_tasks: vip.yml
      when: "'vip' in parts"

    - name: Install kubeadm's files
      ansible.builtin.command:
        argv: "{{ bootstrap_kubeadm_files + ['install', bootstrap_record] }}"
        stdin: "{{ lookup('ansible.builtin.template', bootstrap_templates ~ '/kubeadm-files.txt.njk') }}"
        expand_argument_vars: false
      vars:
        pair: ["{{ bootstrap_before }}", "{{ bootstrap_after }}"]
        deployctl_effect: install the files that kubeadm makes of the new settings
      changed_when: true
      when: "'kubeadm' in parts"
