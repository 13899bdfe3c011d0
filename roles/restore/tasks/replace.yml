# Each task ends on every control plane before the next begins, so old and new members never run together.
- name: Replace the control plane
  vars:
    stamp: "{{ '%Y%m%dT%H%M%S' | strftime(_restore_time) }}"
    deployctl_point_of_no_return: >-
      Play deployctl.cluster.restore again. What it replaced is in /var/lib/cluster-bootstrap/abandoned-* on the control planes.
  block:
    - name: Keep the configuration, and stop kubelet
      ansible.builtin.script:
        cmd: restore.sh retire {{ stamp }} {{ bootstrap_fixed_settings | quote }}
      vars:
        deployctl_effect: keep /etc/kubernetes, and stop kubelet

    - name: Stop the control plane
      ansible.builtin.include_role:
        name: maintenance
        tasks_from: stop_pods
      vars:
        maintenance_pods: "{{ _restore_static_pods }}"

    # The next run of the bootstrap compares the inventory with these.
    - name: Note the settings that the new files are made from
      ansible.builtin.copy:
        dest: "{{ bootstrap_record }}"
        content: "{{ bootstrap_inventory_settings | dict2items | rejectattr('key', 'eq', 'cluster_kube_proxy_config') | items2dict | to_json }}"
        mode: "0600"
      diff: false

    - name: Put the backup in place, and start kubelet
      ansible.builtin.script:
        cmd: restore.sh replace {{ stamp }} {{ _restore_id | quote }}
      vars:
        deployctl_effect: replace etcd's data, the certificates and the manifests
