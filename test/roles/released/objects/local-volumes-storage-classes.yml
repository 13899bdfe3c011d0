---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: "disks"
  annotations:
    storageclass.kubernetes.io/is-default-class: "false"
provisioner: kubernetes.io/no-provisioner
volumeBindingMode: WaitForFirstConsumer
reclaimPolicy: "Delete"
