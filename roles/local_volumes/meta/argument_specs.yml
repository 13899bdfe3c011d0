argument_specs:
  main:
    short_description: Bind-mount folders on each node and publish them as local PersistentVolumes
    description:
      - Makes each host's bind mounts and fstab lines, then applies the StorageClasses and the local volume provisioner. Set `local_volumes_classes` in `host_vars` or `group_vars` for hosts that differ; each distinct set of classes gets its own DaemonSet. A run with `--limit` leaves the other nodes as they are.
      - A volume that is no longer listed stays mounted. To remove one, name it under `removed`. The role refuses while it is claimed, and while it holds data unless `local_volumes_remove_data` is set. It never mounts over data.
      - To reuse a volume, delete its claim and not the PersistentVolume, which would come back with the old data. Without the provisioner nothing empties a released volume.
      - The provisioner can be turned on later. It takes over the PersistentVolumes that the role made, and the free ones get their class's reclaim policy. Those that have been claimed keep Retain, and so their data. With `cluster_objects_dir` nothing is handed over, so delete the free ones yourself.
      - With Kubespray's `local_volume_provisioner_enabled` in place of `local_volumes_enabled`, the classes come from its `local_volume_provisioner_storage_classes`, or `_storage_class`, `_base_dir` and `_mount_dir`, and nothing is mounted.
    options:
      local_volumes_enabled: {type: bool, description: "`deployctl.cluster.site` plays the role only where this is true. Played directly, the role acts unless it is false."}
      local_volumes_classes:
        type: list
        elements: dict
        description: The host's storage classes, written as `conf.fake_mounts.classes` of the OpenStack-Helm chart.
        options:
          name: {type: str, required: true, description: The StorageClass's name.}
          hostDir: {type: path, required: true, description: The folder that holds the mount points.}
          mountDir: {type: path, description: "Where the provisioner's pod sees that folder. Default: `hostDir`."}
          storageClass: {type: raw, description: "False to leave the StorageClass to others, or a mapping of `reclaimPolicy` and `isDefaultClass`."}
          volumeMode: {type: str, choices: [Filesystem, Block], description: What the provisioner publishes.}
          fsType: {type: str, description: For the provisioner.}
          namePattern: {type: str, description: For the provisioner.}
          blockCleanerCommand: {type: list, elements: str, description: For the provisioner.}
          accessMode: {type: str, description: For the provisioner.}
          selector: {type: list, elements: dict, description: For the provisioner.}
          additionalMountOptions: {type: list, elements: str, description: "Mount options besides `bind,nofail`."}
          capacity: {type: str, description: In place of `local_volumes_capacity`.}
          bindMounts:
            type: list
            elements: dict
            description: The volumes to make.
            options:
              srcRoot: {type: path, required: true, description: The folder that holds the data.}
              mounts: {type: list, elements: str, description: The volumes' names.}
              volPerNode: {type: int, description: "A number of volumes in place of names: `vol00`, `vol01` and so on for the first entry."}
              removed: {type: list, elements: str, description: The names of volumes to unmount and delete.}
      local_volumes_node_name: {type: str, description: "The host's name as a Node, which must also be its `kubernetes.io/hostname` label."}
      local_volumes_mount: {type: bool, description: "If false, only the fstab lines are written."}
      local_volumes_fstab: {type: path, description: The file for those lines.}
      local_volumes_remove_data: {type: bool, description: Let `removed` delete volumes that hold data.}
      local_volumes_provisioner: {type: bool, description: "If false, the role creates the PersistentVolumes itself, with the policy Retain, and no image is needed."}
      local_volumes_capacity: {type: str, description: The size that those PersistentVolumes state. Nothing enforces it.}
      local_volumes_namespace: {type: str, description: The provisioner's namespace. It is created if missing.}
      local_volumes_image: {type: str, description: The provisioner's image.}
      local_volumes_use_node_name_only: {type: bool, description: Let the provisioner keep its volumes when a Node is made anew. Do not change it once volumes exist.}
      local_volumes_wait_timeout: {type: int, description: Seconds to wait for a ready node's provisioner to be Ready and to publish the volumes. 0 skips the wait.}
      local_volume_provisioner_enabled: {type: bool, description: "Kubespray's switch, in place of `local_volumes_enabled`."}
      local_volume_provisioner_namespace: {type: str, description: Kubespray's name for `local_volumes_namespace`.}
      local_volume_provisioner_version: {type: str, description: The version in `local_volumes_image`.}
      local_volume_provisioner_use_node_name_only: {type: bool, description: Kubespray's name for `local_volumes_use_node_name_only`.}
      local_volume_provisioner_storage_classes: {type: raw, description: "Kubespray's classes by name, as a mapping or its YAML text. Their keys may be in snake_case or camelCase."}
      local_volume_provisioner_storage_class: {type: str, default: local-storage, description: "Without those, the name of the one class."}
      local_volume_provisioner_base_dir: {type: path, default: /mnt/disks, description: That class's `hostDir`.}
      local_volume_provisioner_mount_dir: {type: path, default: /mnt/disks, description: That class's `mountDir`.}
      cluster_api_host: {type: str, description: "The host that calls the API server. Default: the first live one of `kube_control_plane`, or else of the play."}
      cluster_kubeconfig: {type: raw, description: "A kubeconfig on that host. Default: `KUBECONFIG`, then `~/.kube/config`."}
      cluster_objects_dir: {type: path, description: "If set, the objects are written to this folder on that host, and no API server is called."}
      k8s_image_pull_policy: {type: str, default: IfNotPresent, choices: [Always, IfNotPresent, Never], description: The pull policy of the pods.}
