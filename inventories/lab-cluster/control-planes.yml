# The hosts of `npm start -- --cluster` and `npm run test:cluster`.
kube_control_plane:
  hosts:
    h1:
    h2:
    h3:
