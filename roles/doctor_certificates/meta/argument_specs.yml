argument_specs:
  main:
    short_description: Find certificates that expire
    description:
      - >-
        Reads kubeadm's certificates and kubeconfigs, and kubelet's current certificates, with `openssl`. Renewal is left to you.
    options:
      doctor_certificates_days: {type: int, description: How many days before its end a certificate is a problem.}
