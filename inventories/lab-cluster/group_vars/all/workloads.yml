local_volumes_enabled: true
# The provisioner's program cannot be installed, so the role makes the PersistentVolumes itself.
local_volumes_provisioner: false
local_volumes_classes:
  - name: local-storage
    hostDir: /mnt/local-volumes
    bindMounts:
      - srcRoot: /var/lib/local-volumes
        mounts: [vol1]

keepalived_vip: "{{ lookup('env', 'LAB_SERVICE_VIP') }}"
keepalived_interface: eth0
keepalived_password: lab-only
keepalived_node_selector:
  node-role.kubernetes.io/control-plane: ""
