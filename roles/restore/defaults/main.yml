cluster_backup_file: ""
cluster_restore_etcd_image: ""
