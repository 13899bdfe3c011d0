argument_specs:
  main:
    short_description: Save an etcd snapshot, the certificate authorities and the configuration in one file on the controller
    description:
      - Play it on C(kube_control_plane), as root. One control plane whose etcd answers is enough.
    options:
      cluster_backup_file:
        type: str
        description:
          - The file on the controller. One that exists is replaced once the new one has been verified, unless it is another cluster's backup.
          - If empty, a new file in C(~/.kube/backups), named after the cluster's address and the time.
      cluster_backup_vault_password_file:
        type: str
        description: A file or script on the controller that gives a vault password. With it, the backup is encrypted.
