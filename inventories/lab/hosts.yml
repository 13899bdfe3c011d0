# The hosts of `npm start`, which stand for a cluster that exists already.
kube_control_plane:
  hosts:
    h1:
    h2:
    h3:
kube_node:
  children:
    kube_control_plane:
