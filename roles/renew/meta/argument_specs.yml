argument_specs:
  main:
    short_description: Renew certificates and kubeconfigs, also once they have expired
    description:
      - Play it on the groups C(kube_control_plane) and C(kube_node) together, as root. Hosts need C(openssl).
      - The variables of the role C(rollout) apply.
