cluster_backup_file: ""
cluster_backup_vault_password_file: ""
