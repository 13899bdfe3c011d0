- name: Install the backup's Kubernetes
  ansible.builtin.include_role:
    name: bootstrap
    tasks_from: node
  vars:
    bootstrap_is_member: false
  when: _restore_installs | bool

- name: Clear away what an earlier run has left
  ansible.builtin.script:
    cmd: restore.sh begin
  changed_when: false

- name: Write kubeadm's configuration
  ansible.builtin.template:
    src: "{{ bootstrap_templates }}/init.yml.njk"
    dest: "{{ bootstrap_folder }}/restore/kubeadm.yml"
    mode: "0600"

- name: List the images
  ansible.builtin.script:
    cmd: restore.sh images
  register: _restore_images
  changed_when: false

- name: Pull those that the host lacks
  ansible.builtin.script:
    cmd: "{{ (role_path ~ '/../rollout/files/pull-images.sh') | quote }} {{ images | select | map('quote') | join(' ') }}"
  vars:
    images: "{{ _restore_images.stdout_lines + [cluster_restore_etcd_image] }}"
  changed_when: false

- name: Send the backup
  vars:
    backup_paths: ["{{ _restore_file }}", "{{ '~/.cache/deployctl' | expanduser }}/restore-{{ cluster_vip }}"]
  block:
    - name: Open the backup in a private folder
      ansible.builtin.include_role:
        name: backup
        tasks_from: archive
      vars:
        backup_action: open

    - name: Copy it to the control plane
      ansible.builtin.copy:
        src: "{{ backup_paths[1] }}/backup.tar.gz"
        dest: "{{ bootstrap_folder }}/restore/backup.tar.gz"
        mode: "0600"
      diff: false
      when: not ansible_check_mode
  always:
    - name: Remove the private folder
      ansible.builtin.include_role:
        name: backup
        tasks_from: archive
      vars:
        backup_action: end

# Clients have seen later revisions than the backup has. etcd advises a billion more for a week; the age keeps a second restore above the first.
- name: Verify the snapshot and make the member's data from it
  ansible.builtin.script:
    cmd: restore.sh stage {{ image | quote }} {{ members | quote }} restore-{{ _restore_time }} {{ bump }}
  vars:
    image: "{{ cluster_restore_etcd_image or _restore_images.stdout_lines | select('search', '/etcd:') | first }}"
    members: "{% for host in _restore_control_planes %}{{ host.name }}=https://{{ host.address }}:2380{{ '' if loop.last else ',' }}{% endfor %}"
    bump: "{{ 1000000000 + 1500 * ([0, _restore_time | int - _restore_backup.time] | max) }}"
  register: _restore_staged
  changed_when: false
