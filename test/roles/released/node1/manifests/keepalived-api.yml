apiVersion: v1
kind: Pod
metadata:
  name: keepalived-api
  namespace: kube-system
  labels:
    k8s-app: keepalived-api
  annotations:
    checksum/configuration: "3bc2a278dede20a48c45043d63f31e5b2c33f1bc81f99cbc99b9270e1c5c2c74"
spec:
  hostNetwork: true
  priorityClassName: system-node-critical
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
      hostPath: {path: "node1/keepalived-api", type: Directory}
    - name: keepalived-bin
      hostPath: {path: "node1/keepalived-api", type: Directory}
