#!/bin/sh
# On the controller, for the backup FILE:
#   begin FILE FOLDER    makes the private FOLDER, into which backup.tar.gz is fetched
#   seal FILE FOLDER     verifies that, encrypts it if there is a $VAULT_PASSWORD_FILE, and renames it to FILE
#   describe FILE        verifies it and prints its backup.json, without writing anything
#   open FILE FOLDER     leaves a plain FOLDER/backup.tar.gz
#   end FILE FOLDER      removes the folder
set -eu
umask 077
action=$1 file=$2 folder=${3:-}
archive=$folder/backup.tar.gz

refuse() {
  echo "$*" >&2
  exit 1
}

# A collection that ansible-galaxy has installed comes without the program.
vault() {
  verb=$1
  shift
  set -- "$verb" --vault-id "backup@$VAULT_PASSWORD_FILE" "$@"
  if [ -e "$DEPLOYCTL" ] && command -v node >/dev/null; then
    node "$DEPLOYCTL" vault "$@"
  elif command -v deployctl >/dev/null; then
    deployctl vault "$@"
  else
    ansible-vault "$@"
  fi </dev/null
}

is_encrypted() {
  head -c 15 "$1" | grep -q '^.ANSIBLE_VAULT;'
}

plain() {
  if is_encrypted "$1"; then vault decrypt --output - "$1"; else cat "$1"; fi
}

# gzip's checksum covers all of the content.
describe() {
  { [ -f "$1" ] && [ -r "$1" ]; } || refuse "$1 is not a file that can be read."
  if is_encrypted "$1"; then
    [ -n "$VAULT_PASSWORD_FILE" ] || refuse "$1 is encrypted. Set cluster_backup_vault_password_file."
    plain "$1" >/dev/null || refuse "$1 cannot be decrypted with $VAULT_PASSWORD_FILE."
  fi
  plain "$1" | gzip -t 2>/dev/null || refuse "$1 is damaged, cut short or no backup of deployctl.cluster.backup."
  plain "$1" | tar -xzOf - backup.json 2>/dev/null || refuse "$1 has no backup.json, so deployctl.cluster.backup did not write it."
}

authority_in() {
  echo "$1" | sed -n 's/.*"authority": "\([^"]*\)".*/\1/p'
}

case $action in
  begin)
    [ ! -d "$file" ] || refuse "$file is a folder. cluster_backup_file must name a file."
    [ -z "$VAULT_PASSWORD_FILE" ] || [ -r "$VAULT_PASSWORD_FILE" ] || refuse "$VAULT_PASSWORD_FILE cannot be read."
    rm -rf "$folder"
    mkdir -p "$folder"
    ;;
  seal)
    [ -z "$VAULT_PASSWORD_FILE" ] || vault encrypt --encrypt-vault-id backup "$archive"
    new=$(describe "$archive")
    old=$(describe "$file" 2>/dev/null) || old=$new
    [ "$(authority_in "$old")" = "$(authority_in "$new")" ] || refuse "$file is a backup of another cluster, and stays. Name another file."
    chmod 600 "$archive"
    sync "$archive"
    mv "$archive" "$file"
    ;;
  describe) describe "$file" ;;
  open)
    mkdir -p "$folder"
    plain "$file" >"$archive"
    ;;
  end) rm -rf "$folder" ;;
esac
