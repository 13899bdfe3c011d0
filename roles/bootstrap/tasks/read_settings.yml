# Gives `bootstrap_before` and `bootstrap_after`, the node's settings as applied and as asked for, and `bootstrap_changed`.
- name: Read the node
  ansible.builtin.import_tasks: read_node.yml

- name: Recover from a run that was killed half way through this node
  when: "'settings' in bootstrap_node.half_done"
  block:
    - name: Put the node back
      ansible.builtin.include_role:
        name: rollout
        tasks_from: recover
      vars:
        rollout_name: settings

    - name: Read the node again
      ansible.builtin.include_tasks: read_node.yml

- name: Read the settings that the API keeps
  ansible.builtin.script:
    cmd: read-cluster-settings.sh {{ kube_apiserver_port | int }} {{ bootstrap_awaited | default([]) | map('quote') | join(' ') }}
  delegate_to: "{{ bootstrap_leader }}"
  run_once: true
  register: bootstrap_cluster_reading
  changed_when: false
  failed_when: false
  ignore_unreachable: true
  check_mode: false

- name: Note them
  ansible.builtin.set_fact:
    bootstrap_cluster:
      config_maps: "{{ read.config_maps | default({}, true) }}"
      nodes: "{{ read.nodes | default({}, true) }}"
      proxies: "{{ read.proxies | default([], true) }}"
  vars:
    read: "{{ bootstrap_cluster_reading.stdout | from_yaml if bootstrap_cluster_reading.rc | default(1) == 0 else {} }}"
  run_once: true

- name: Parse the three places that may tell the cluster's settings
  ansible.builtin.set_fact:
    bootstrap_noted: "{{ maps['cluster-bootstrap'].settings | default('{}') | from_yaml }}"
    bootstrap_founded: "{{ dict(bootstrap_asked | zip((founding_configs | first | default('') | from_yaml_all | list)[1:])) }}"
    bootstrap_live:
      cluster_kubeadm_config: "{{ maps['kubeadm-config'].ClusterConfiguration | default('{}') | from_yaml }}"
      cluster_kubelet_config: "{{ maps['kubelet-config'].kubelet | default('{}') | from_yaml }}"
      cluster_kube_proxy_config: "{{ maps['kube-proxy']['config.conf'] | default('', true) | from_yaml or bootstrap_kube_proxy_config }}"
  vars:
    maps: "{{ bootstrap_cluster.config_maps }}"
    founding_configs: >-
      {{ ansible_play_hosts | map('extract', hostvars) | map(attribute='bootstrap_node.founding_config', default='') | select | list }}
  run_once: true

# kubeadm's ConfigMaps may have been edited by hand, so only a confirmed run takes a difference from them for a change.
- name: Go by the last change, else by what the cluster was created with, else by kubeadm's ConfigMaps
  ansible.builtin.set_fact:
    bootstrap_applied: "{{ known | combine({'cluster_kubeadm_config': without_version}) }}"
    bootstrap_half_done: "{{ ansible_play_hosts | map('extract', hostvars) | map(attribute='bootstrap_node.half_done', default=[]) | flatten }}"
    bootstrap_doubtful: >-
      {{ lookup('ansible.builtin.template', bootstrap_templates ~ '/differences.txt.njk').split()
         if bootstrap_cluster.config_maps and not bootstrap_noted and not bootstrap_founded else [] }}
  vars:
    asked: "{{ bootstrap_asked }}"
    found: "{{ bootstrap_live }}"
    as_found: "{{ (lookup('ansible.builtin.template', bootstrap_templates ~ '/as-found.yml.njk') | from_yaml).settings }}"
    pair: ["{{ as_found }}", "{{ asked }}"]
    known: "{{ bootstrap_noted or bootstrap_founded or (as_found if cluster_confirm | bool and bootstrap_cluster.config_maps else asked) }}"
    without_version: "{{ known.cluster_kubeadm_config | dict2items | rejectattr('key', 'eq', 'kubernetesVersion') | items2dict }}"
  run_once: true

- name: Set the node's settings beside those that are asked for
  ansible.builtin.set_fact:
    bootstrap_before: "{{ before | combine({'cluster_kubeadm_patches': patches}) }}"
    bootstrap_after: >-
      {{ before | combine({'cluster_kubelet_config': bootstrap_asked.cluster_kubelet_config, 'cluster_kubeadm_patches': cluster_kubeadm_patches},
                          {'cluster_kubeadm_config': shared.cluster_kubeadm_config} if bootstrap_is_control_plane else {}) }}
  vars:
    before: "{{ bootstrap_applied | combine(bootstrap_node.record) }}"
    shared: "{{ hostvars[bootstrap_leader].bootstrap_asked | default(bootstrap_applied) }}"
    patches: "{{ dict((bootstrap_node.patches or {}) | zip((bootstrap_node.patches or {}).values() | map('from_yaml'))) }}"

- name: Name the settings that differ
  ansible.builtin.set_fact:
    bootstrap_changed: >-
      {{ lookup('ansible.builtin.template', bootstrap_templates ~ '/differences.txt.njk').split()
         if bootstrap_cluster.config_maps and bootstrap_before != bootstrap_after else [] }}
  vars:
    pair: ["{{ bootstrap_before }}", "{{ bootstrap_after }}"]
