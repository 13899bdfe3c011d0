apiVersion: v1
kind: ConfigMap
metadata:
  name: keepalived-bin
  namespace: "openstack"
data: {"wait-for-ip.sh": "#!/bin/sh\ninterface=eth0\nfamily=4\nremaining=300\n\nwhile :; do\n  addresses=$(ip -o \"-$family\" address show dev \"$interface\") || exit 1\n  [ -z \"$addresses\" ] || exit 0\n  [ \"$remaining\" -gt 0 ] || break\n  remaining=$((remaining - 1))\n  sleep 1\ndone\necho \"$interface has no IPv$family address.\" >&2\nexit 1\n", "start.sh": "#!/bin/sh\nset -eu\nexec keepalived --use-file /etc/keepalived/keepalived.conf --dont-fork --vrrp --log-console --log-detail \\\n  --pid /tmp/keepalived.pid --vrrp_pid /tmp/vrrp.pid\n", "health.sh": "exit 0\n"}
---
apiVersion: v1
kind: ServiceAccount
metadata: {"name": "keepalived", "namespace": "openstack"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {"name": "keepalived", "namespace": "openstack"}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {"name": "keepalived", "namespace": "openstack"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: keepalived}
subjects:
  - {kind: ServiceAccount, name: keepalived, namespace: "openstack"}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {"name": "keepalived", "namespace": "openstack"}
spec:
  selector:
    matchLabels:
      application: keepalived
  template:
    metadata:
      labels:
        application: keepalived
      annotations:
        checksum/configuration: "e9fd77d7569d02201b164319b6556b4e1534ee28118c31edec6ec60fb61018a6"
    spec:
      hostNetwork: true
      priorityClassName: system-node-critical
      serviceAccountName: keepalived
      automountServiceAccountToken: false
      nodeSelector: {"openstack-control-plane": "enabled"}
      tolerations: [{"key": "node-role.kubernetes.io/control-plane", "operator": "Exists", "effect": "NoSchedule"}, {"key": "node-role.kubernetes.io/master", "operator": "Exists", "effect": "NoSchedule"}]
      initContainers:
        - name: wait-for-ip
          image: "us-docker.pkg.dev/vexxhost-infra/openstack/keepalived:2.0.19"
          imagePullPolicy: "IfNotPresent"
          command: [/bin/sh, /opt/keepalived/wait-for-ip.sh]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: keepalived-bin, mountPath: /opt/keepalived, readOnly: true}
      containers:
        - name: keepalived
          image: "us-docker.pkg.dev/vexxhost-infra/openstack/keepalived:2.0.19"
          imagePullPolicy: "IfNotPresent"
          command: [/bin/sh, /opt/keepalived/start.sh]
          securityContext:
            runAsUser: 0
            capabilities:
              add: [NET_ADMIN, NET_BROADCAST, NET_RAW]
          readinessProbe:
            exec:
              command: [/bin/sh, -c, 'kill -0 "$(cat /tmp/vrrp.pid)"']
            initialDelaySeconds: 2
            periodSeconds: 10
            timeoutSeconds: 5
          livenessProbe:
            exec:
              command: [/bin/sh, -c, 'kill -0 "$(cat /tmp/vrrp.pid)"']
            initialDelaySeconds: 2
            periodSeconds: 10
            timeoutSeconds: 5
          volumeMounts:
            - {name: keepalived-etc, mountPath: /etc/keepalived, readOnly: true}
            - {name: keepalived-bin, mountPath: /opt/keepalived, readOnly: true}
      volumes:
        - name: keepalived-etc
          secret: {secretName: keepalived-etc, defaultMode: 256}
        - name: keepalived-bin
          configMap: {name: keepalived-bin, defaultMode: 365}
