_cluster_check_templates: "{{ role_path }}/../../templates/cluster_check"
_cluster_check_environment:
  PATH: /usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/opt/bin
  LC_ALL: C
  KUBECONFIG: "{{ kube_config_dir | default('/etc/kubernetes') }}/admin.conf"
_cluster_check_kubectl: kubectl --namespace={{ cluster_check_namespace | quote }} --request-timeout=30s
_cluster_check_label: {app.kubernetes.io/name: deployctl-cluster-check}
_cluster_check_pod: "{{ _cluster_check_pods[_cluster_check_node] }}"

# A fixed number of peers keeps the cost in step with the number of nodes.
_cluster_check_peer_count: 3

# Two seconds a node allow for ansible-playbook, which works on few hosts at a time.
_cluster_check_lifetime: "{{ cluster_check_start_timeout | int + cluster_check_timeout | int + 300 + 2 * _cluster_check_nodes | length }}"

# By the exit status of reach.sh.
_cluster_check_steps: {0: "", 10: pods, 11: service, 12: dns}
_cluster_check_symptoms:
  start: "a pod does not start: "
  pods: "its pods do not reach those on "
  service: its pods do not reach a new Service
  dns: its pods cannot look up a Service's name
