argument_specs:
  main:
    short_description: Find pods of the cluster's own parts that are not ready
    description:
      - >-
        Looks at the node's pods of kube-proxy, CoreDNS, kube-vip, keepalived, the local volume provisioner and the etcd anchor.
        It needs `kubectl` on the node, and does not apply while the API does not answer or the Node is not ready. There is no fix.
    options: {}
