skip_list:
  # Roles share their users' variables, such as cluster_vip, and take Kubespray's names.
  - var-naming[no-role-prefix]
