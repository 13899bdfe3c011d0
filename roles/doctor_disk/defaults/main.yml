doctor_disk_percent: 90
doctor_disk_paths: [/, /var/lib/etcd, /var/lib/kubelet, /var/lib/containerd, /var/log]
