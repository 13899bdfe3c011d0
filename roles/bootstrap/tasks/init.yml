# The preflight cannot tell the version of every folder and download.
- name: Ask kubeadm for its version
  ansible.builtin.command: kubeadm version --output short
  register: bootstrap_kubeadm_version
  changed_when: false

- name: Stop if it is of another Kubernetes
  ansible.builtin.fail:
    msg: kubeadm is {{ bootstrap_kubeadm_version.stdout }}, not v{{ bootstrap_version }}. Set kube_version to match.
  when: not bootstrap_kubeadm_version.stdout.startswith('v' ~ bootstrap_minor ~ '.')

# kubeadm reaches the new API server through the virtual address.
- name: Hold the virtual address
  ansible.builtin.include_tasks: vip.yml

- name: Write kubeadm's configuration
  ansible.builtin.template:
    src: "{{ bootstrap_templates }}/init.yml.njk"
    dest: "{{ bootstrap_folder }}/kubeadm.yml"
    mode: "0600"

- name: Run kubeadm init
  ansible.builtin.script:
    cmd: run-kubeadm.sh init {{ bootstrap_fixed_settings | quote }}
  vars:
    deployctl_effect: create the cluster at {{ bootstrap_endpoint }} with kubeadm {{ bootstrap_version }}
    deployctl_repeatable: true
    deployctl_point_of_no_return: To take the cluster down, run deployctl.cluster.reset.

- name: Note in the cluster what it was created with
  ansible.builtin.import_tasks: store_settings.yml
  vars:
    bootstrap_stored: "{{ bootstrap_inventory_settings }}"

# kube-vip needed super-admin.conf until kubeadm had given admin.conf its rights.
- name: Hold the virtual address with ordinary rights
  ansible.builtin.include_tasks: vip.yml
  when: cluster_vip_provider == 'kube-vip'
