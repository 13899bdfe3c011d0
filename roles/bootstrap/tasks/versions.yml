- name: Look at what is installed
  ansible.builtin.script:
    cmd: probe-system.sh {{ bootstrap_host.package_manager | quote }} {{ bootstrap_host.missing_modules | join(' ') }}
  environment: "{{ bootstrap_environment }}"
  register: bootstrap_system_probe
  changed_when: false
  check_mode: false

- name: Note what is installed
  ansible.builtin.set_fact:
    bootstrap_system: "{{ bootstrap_system_probe.stdout_lines | select('match', '{') | last | from_json }}"

# While these are blank, so is each version that the inventory leaves to its default.
- name: Blank the default versions
  ansible.builtin.set_fact:
    bootstrap_kept: {kubernetes: "", containerd: "", runc: "", cni: ""}

- name: Note which versions the inventory does not name
  ansible.builtin.set_fact:
    bootstrap_unnamed: "{{ needed | rejectattr('value') | list }}"
  vars:
    versions:
      - {program: kubernetes, variable: kube_version, value: "{{ kube_version }}"}
      - {program: containerd, variable: cluster_containerd_version, value: "{{ cluster_containerd_version }}"}
      - {program: runc, variable: cluster_runc_version, value: "{{ cluster_runc_version }}"}
      - {program: cni, variable: cluster_cni_version, value: "{{ cluster_cni_version }}"}
    needed: "{{ versions if cluster_install == 'download' and cluster_downloads | length == 0 else versions[:1] }}"

# The defaults give way to these. A member's own come first, then the leader's, then any other member's.
- name: Keep the versions of the running cluster
  ansible.builtin.set_fact:
    bootstrap_kept: >-
      {{ {} | combine(bootstrap_member_systems | map(attribute='versions') | reverse | list)
         | combine(bootstrap_system.versions if bootstrap_is_member else {}) }}
    bootstrap_supplied: {kubernetes: "", containerd: "", missing: []}

- name: Read the versions in the offline folder
  when: cluster_install == 'offline' and cluster_offline_folder | length > 0
  block:
    - name: Look at the folder on the host
      ansible.builtin.script:
        cmd: probe-folder.sh {{ cluster_offline_folder | quote }}
      register: bootstrap_remote_folder
      changed_when: false
      check_mode: false
      when: cluster_offline_remote | bool

    # The folder is found as its files will be when they are copied.
    - name: Look at the folder on the controller
      ansible.builtin.script:
        cmd: probe-folder.sh {{ (programs | first | dirname | dirname if programs else cluster_offline_folder) | quote }}
      delegate_to: localhost
      vars:
        ansible_become: false
        programs: "{{ query('ansible.builtin.fileglob', cluster_offline_folder ~ '/bin/*') }}"
      register: bootstrap_local_folder
      changed_when: false
      check_mode: false
      when: not cluster_offline_remote | bool

    - name: Note what the folder has
      ansible.builtin.set_fact:
        bootstrap_supplied: >-
          {{ (bootstrap_remote_folder if cluster_offline_remote | bool else bootstrap_local_folder).stdout_lines
             | select('match', '{') | last | from_json }}

- name: Read the versions in the addresses of the downloads
  ansible.builtin.set_fact:
    bootstrap_supplied:
      kubernetes: "{{ urls | select('search', 'kubeadm') | join(' ') | regex_search('(?<=/v)1[.][0-9]+[.][0-9]+(?=/)') or '' }}"
      containerd: "{{ urls | map('basename') | select('match', 'containerd-') | join(' ') | regex_search('[0-9]+[.][0-9]+[.][0-9]+') or '' }}"
      missing: []
  vars:
    urls: "{{ bootstrap_downloads | map(attribute='url') | list }}"
  when: cluster_install == 'download'

- name: Give a new cluster the version of the programs that it is built from
  ansible.builtin.set_fact:
    bootstrap_kept: "{{ bootstrap_kept | combine({'kubernetes': supplied}) }}"
  vars:
    supplied: "{{ hostvars[bootstrap_leader if bootstrap_leader in ansible_play_hosts else inventory_hostname].bootstrap_supplied.kubernetes }}"
  when: bootstrap_members | length == 0 and supplied | length > 0

# A folder that was made for an earlier release has the images that were the defaults then.
- name: Give a new cluster the offline folder's images for the virtual address
  when: cluster_install == 'offline' and bootstrap_members | length == 0
  vars:
    images: "{{ bootstrap_supplied.images | default([]) }}"
  block:
    - name: Take the folder's kube-vip
      ansible.builtin.set_fact:
        kube_vip_version: "{{ found | first | regex_replace('.*:v', '') }}"  # noqa: var-naming[no-role-prefix]
      vars:
        found: "{{ images | select('search', '/kube-vip(-iptables)?:v[0-9.]+$') | list }}"
      when: found | length == 1 and kube_vip_version is not defined and kube_vip_image_tag is not defined

    - name: Take the folder's keepalived
      ansible.builtin.set_fact:
        keepalived_image: "{{ found | first }}"  # noqa: var-naming[no-role-prefix]
      vars:
        found: "{{ images | select('search', '/keepalived:') | list }}"
      when: found | length == 1 and query('ansible.builtin.varnames', '^keepalived_image') | length == 0
