- name: Have kubelet make the certificate that it serves with again
  ansible.builtin.script:
    cmd: certificates.sh drop_serving_certificate
  vars:
    deployctl_effect: restart kubelet with a new certificate
  when: _renew_node.has_old_serving_certificate

- name: Renew the control plane
  when: bootstrap_is_control_plane and not _renew_node.is_renewed
  block:
    - name: Renew its certificates and kubeconfigs
      ansible.builtin.script:
        cmd: certificates.sh renew
      vars:
        deployctl_effect: renew the certificates with kubeadm

    - name: Restart its programs
      ansible.builtin.include_role:
        name: maintenance
        tasks_from: stop_pods
      vars:
        maintenance_pods: "{{ ['etcd-' ~ inventory_hostname, 'kube-apiserver-' ~ inventory_hostname] + _renew_readers.values() | list }}"
