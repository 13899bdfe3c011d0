apiVersion: v1
kind: Pod
metadata:
  name: kube-vip
  namespace: kube-system
  labels:
    k8s-app: kube-vip
spec:
  hostNetwork: true
  priorityClassName: system-node-critical
  hostAliases:
    - ip: 127.0.0.1
      hostnames: [kubernetes]
  containers:
    - name: kube-vip
      image: "ghcr.io/kube-vip/kube-vip:v1.0.3"
      imagePullPolicy: "IfNotPresent"
      args: [manager, --prometheusHTTPServer=]
      env:
        - name: address
          value: "192.0.2.100"
        - name: vip_subnet
          value: "32"
        - name: port
          value: "6443"
        - name: vip_nodename
          value: "node1"
        - name: dns_mode
          value: "first"
        - name: vip_arp
          value: "true"
        - name: cp_enable
          value: "true"
        - name: cp_namespace
          value: "kube-system"
        - name: vip_ddns
          value: "false"
        - name: cp_detect
          value: "false"
        - name: vip_leaderelection
          value: "true"
        - name: vip_leasename
          value: "plndr-cp-lock"
        - name: vip_leaseduration
          value: "5"
        - name: vip_renewdeadline
          value: "3"
        - name: vip_retryperiod
          value: "1"
        - name: lb_fwdmethod
          value: "local"
      securityContext:
        capabilities:
          drop: [ALL]
          add: [NET_ADMIN, NET_RAW]
      volumeMounts:
        - name: kubeconfig
          mountPath: /etc/kubernetes/admin.conf
          readOnly: true
  volumes:
    - name: kubeconfig
      hostPath:
        path: "node1/super-admin.conf"
        type: File
