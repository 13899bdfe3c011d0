argument_specs:
  main:
    short_description: Rebuild the control planes from a backup
    description:
      - Play it on the groups C(kube_control_plane) and C(kube_node) together, as root. The control planes may be running or fresh.
    options:
      cluster_backup_file:
        type: str
        description: The file on the controller that C(deployctl.cluster.backup) wrote. It must be given.
      cluster_backup_vault_password_file:
        type: str
        description: A file or script on the controller that gives the password of an encrypted backup.
      cluster_restore_etcd_image:
        type: str
        description: An image of the cluster's version of etcd that has C(etcdutl), if the cluster's own is 3.6 and lacks it.
