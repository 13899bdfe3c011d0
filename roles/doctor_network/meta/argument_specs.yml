argument_specs:
  main:
    short_description: Find what keeps a node's pods and Services from being reached
    description:
      - >-
        Looks at forwarding, the network plugin's configuration and programs, the routes of the routed pod network, kube-proxy,
        and the ports of kubelet, etcd and the API server, as the control planes reach them.
      - The fix turns forwarding on, or starts the service that keeps the routes.
    options: {}
