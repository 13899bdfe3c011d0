argument_specs:
  main:
    short_description: Check and restore static manifests
    description:
      - >-
        The manifest of kube-vip or keepalived is compared with what its role would write. kubeadm's are compared with copies in `/var/lib/cluster-bootstrap/manifests`, which the bootstrap or a first repair leaves there.
      - >-
        Any other file in kubelet's folder is a stray, which is moved out. One that has a manifest's name and alone defines its pod is only reported.
    options:
      doctor_manifests_allowed: {type: list, elements: str, description: The file names of your own static pods.}
      doctor_manifests_stray_dir: {type: str, description: Where stray files are moved to.}
