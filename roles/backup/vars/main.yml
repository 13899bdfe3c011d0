# Tasks on the controller run in the playbook's folder, which is not where the user's relative paths start.
_backup_controller_environment:
  VAULT_PASSWORD_FILE: "{{ cluster_backup_vault_password_file | expanduser | realpath if cluster_backup_vault_password_file else '' }}"
  DEPLOYCTL: "{{ role_path }}/../../dist/cli.js"
