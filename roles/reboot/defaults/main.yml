cluster_reboot_timeout: 600
