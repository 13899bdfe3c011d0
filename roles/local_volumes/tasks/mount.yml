- name: Look at the sources and mount points
  ansible.builtin.stat:
    path: "{{ item }}"
    follow: true
    get_checksum: false
    get_mime: false
    get_attributes: false
  loop: "{{ _local_volumes_kept | map(attribute='source') | zip(_local_volumes_kept | map(attribute='target')) | flatten }}"
  register: _local_volumes_folders

- name: Look for data that a mount would hide
  ansible.builtin.find:
    paths: "{{ unbound }}"
    file_type: any
    hidden: true
  vars:
    # A mount point that shows its source has the source's device and inode.
    unbound: >-
      {{ _local_volumes_folders.results[1::2] | zip(identities[0::2] | zip(identities[1::2]) | map('unique') | map('list'))
         | selectattr('0.stat.exists') | selectattr('1.1', 'defined') | map(attribute='0.item') | list }}
    identities: >-
      {{ _local_volumes_folders.results | map(attribute='stat.dev', default=0)
         | zip(_local_volumes_folders.results | map(attribute='stat.inode', default=0)) | map('join', ':') | list }}
  when: unbound | length > 0
  register: _local_volumes_hidden

- name: Refuse to hide data
  ansible.builtin.assert:
    that: _local_volumes_hidden.files | default([]) | length == 0
    fail_msg: >-
      {{ _local_volumes_hidden.files | default([]) | map(attribute='path') | map('dirname') | unique | join(', ') }}:
      a mount point holds data that is not its source's, and mounting would hide it. Move the data to the source first.
    quiet: true

# Only those that are missing: a pod may have changed the owner and mode of the others.
- name: Create the sources and mount points
  ansible.builtin.file:
    path: "{{ item }}"
    state: directory
    mode: "0755"
  loop: "{{ _local_volumes_folders.results | default([]) | selectattr('stat', 'defined') | rejectattr('stat.exists') | map(attribute='item') | list }}"

- name: Bind-mount the volumes
  ansible.posix.mount:
    src: "{{ item.source }}"
    path: "{{ item.target }}"
    fstype: none
    opts: "{{ item.options }}"
    fstab: "{{ local_volumes_fstab }}"
    state: "{{ 'mounted' if local_volumes_mount | bool else 'present' }}"
  loop: "{{ _local_volumes_kept }}"
  loop_control:
    label: "{{ item.target }}"
  register: _local_volumes_mounts

- name: Warn that the volumes share their space
  ansible.builtin.debug:
    msg: "Warning: the {{ _local_volumes_kept | length }} volumes have no quota, and those on one file system share its space."
  when: _local_volumes_mounts is changed and _local_volumes_kept | length > 1
