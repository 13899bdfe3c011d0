argument_specs:
  main:
    short_description: Count the holders of each virtual address
    description:
      - >-
        The API's address is `cluster_vip`, `kube_vip_address` or `keepalived_api_vip`, and that for workloads is `keepalived_vip`. Each must have one holder; with BGP the API's may have several.
      - >-
        The fix takes a second copy of the address off a host where neither keepalived nor kube-vip runs.
    options: {}
