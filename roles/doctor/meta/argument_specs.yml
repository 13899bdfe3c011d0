argument_specs:
  main:
    short_description: Play the checks of `deployctl doctor` and the fixes of `deployctl repair`
    description:
      - >-
        The playbooks `deployctl.cluster.doctor` and `deployctl.cluster.repair` play this role, which plays one role for each check. See [Doctor and repair](../repair.md).
    options:
      doctor_checks: {type: list, elements: str, description: "The roles of the checks, in the order in which they are made and repaired."}
      doctor_extra_checks: {type: list, elements: str, description: "Your own roles, which come after those."}
      doctor_skip: {type: list, elements: str, description: "Checks to leave out, by their names in the report, such as `clock`."}
      doctor_timeout: {type: int, description: The seconds after which a check's command counts as not made.}
      doctor_restart_timeout: {type: int, description: The seconds that a restarted etcd member gets to be healthy again.}
      doctor_config_dir: {type: str, description: The folder of kubeadm's kubeconfigs and certificates.}
      doctor_manifest_dir: {type: str, description: kubelet's folder of static pods.}
