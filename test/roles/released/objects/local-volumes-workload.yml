apiVersion: v1
kind: ServiceAccount
metadata:
  name: local-volume-provisioner
  namespace: "kube-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: local-volume-provisioner
rules:
  - {apiGroups: [""], resources: [persistentvolumes], verbs: [get, list, watch, create, delete]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [get, list, watch]}
  - {apiGroups: ["", events.k8s.io], resources: [events], verbs: [watch, create, update, patch]}
  - {apiGroups: [""], resources: [nodes], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: local-volume-provisioner
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: local-volume-provisioner}
subjects:
  - {kind: ServiceAccount, name: local-volume-provisioner, namespace: "kube-system"}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: local-volume-provisioner-71b4189a
  namespace: "kube-system"
data:
  storageClassMap: "{\"disks\": {\"hostDir\": \"/mnt/disks\", \"mountDir\": \"/mnt/disks\", \"volumeMode\": \"Filesystem\"}}"
  useNodeNameOnly: "true"
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: local-volume-provisioner-71b4189a
  namespace: "kube-system"
  labels: {"app.kubernetes.io/name": "local-volume-provisioner", "app.kubernetes.io/instance": "local-volume-provisioner-71b4189a", "app.kubernetes.io/managed-by": "deployctl"}
  annotations:
    deployctl/storage-class-map: "{\"disks\": {\"hostDir\": \"/mnt/disks\", \"mountDir\": \"/mnt/disks\", \"volumeMode\": \"Filesystem\"}}"
spec:
  selector:
    matchLabels: {"app.kubernetes.io/name": "local-volume-provisioner", "app.kubernetes.io/instance": "local-volume-provisioner-71b4189a"}
  template:
    metadata:
      labels: {"app.kubernetes.io/name": "local-volume-provisioner", "app.kubernetes.io/instance": "local-volume-provisioner-71b4189a"}
      annotations:
        deployctl/use-node-name-only: "true"
    spec:
      serviceAccountName: local-volume-provisioner
      priorityClassName: system-node-critical
      tolerations:
        - {operator: Exists, effect: NoSchedule}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchFields: [{key: metadata.name, operator: In, values: ["node1"]}]
      containers:
        - name: provisioner
          image: "registry.k8s.io/sig-storage/local-volume-provisioner:v2.9.0"
          imagePullPolicy: "IfNotPresent"
          securityContext:
            privileged: true
          env:
            - name: MY_NODE_NAME
              valueFrom: {fieldRef: {apiVersion: v1, fieldPath: spec.nodeName}}
            - name: MY_NAMESPACE
              valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}}
          readinessProbe:
            httpGet: {path: /ready, port: 8080}
          volumeMounts:
            - {name: config, mountPath: /etc/provisioner/config, readOnly: true}
            - {name: dev, mountPath: /dev}
            - {name: class-1, mountPath: "/mnt/disks", mountPropagation: HostToContainer}
      volumes:
        - name: config
          configMap: {name: local-volume-provisioner-71b4189a, defaultMode: 292}
        - name: dev
          hostPath: {path: /dev}
        - name: class-1
          hostPath: {path: "/mnt/disks", type: DirectoryOrCreate}
