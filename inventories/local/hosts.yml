# Three pretend hosts, each a folder on this machine. It needs no root, SSH or cluster.
kube_control_plane:
  hosts:
    node1:
    node2:
    node3:
kube_node:
  hosts:
    node1:
    node2:
    node3:
