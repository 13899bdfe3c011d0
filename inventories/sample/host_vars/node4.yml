# This list replaces the one in group_vars.
local_volumes_classes:
  - name: local-storage
    hostDir: /mnt/local-volumes
    bindMounts:
      - srcRoot: /var/lib/local-volumes
        mounts: [vol1, vol2, vol3]
  - name: local-fast
    hostDir: /mnt/local-fast
    storageClass: {reclaimPolicy: Retain}
    bindMounts:
      - srcRoot: /srv/nvme
        volPerNode: 4
