_renew_environment: "{{ bootstrap_environment | combine({'NODE': inventory_hostname}) }}"
# The pods that read a kubeconfig once, at their start. etcd and the API server notice new files.
_renew_readers:
  controller-manager.conf: kube-controller-manager-{{ inventory_hostname }}
  scheduler.conf: kube-scheduler-{{ inventory_hostname }}
  admin.conf: kube-vip-{{ inventory_hostname }}
# Given to kubeadm, which would ask the API for it.
_renew_configuration:
  - apiVersion: kubeadm.k8s.io/v1beta4
    kind: InitConfiguration
    localAPIEndpoint: {advertiseAddress: "{{ bootstrap_host.address }}"}
    nodeRegistration: {name: "{{ inventory_hostname }}", criSocket: "unix:///run/containerd/containerd.sock"}
  - "{{ _renew_cluster | combine(cluster_kubeadm_config) }}"
_renew_cluster:
  apiVersion: kubeadm.k8s.io/v1beta4
  kind: ClusterConfiguration
  kubernetesVersion: v{{ bootstrap_host.kubelet_version }}
  controlPlaneEndpoint: "{{ bootstrap_endpoint }}"
