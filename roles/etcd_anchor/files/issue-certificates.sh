#!/bin/sh
# Issues this host's certificates where they are missing, near their end or for other names, and prints which.
# issue-certificates.sh issue|check CONFIG_DIR DAYS RENEWAL_DAYS NODE_NAMES SERVICE_NAMES
set -eu
PATH=$PATH:/usr/local/bin
umask 077
mode=$1 config=$2 days=$3 renewal_seconds=$(($4 * 86400)) node_names=$5 service_names=$6

# publish AUTHORITY: its certificate without its key, where the pods can read it.
publish() {
  openssl x509 -in "$config/ca/$1.pem" 2>/dev/null | cmp -s - "$config/tls/$1-ca.crt" && return
  echo "due: $1-ca"
  [ "$mode" = check ] || openssl x509 -in "$config/ca/$1.pem" -out "$config/tls/$1-ca.crt"
}

is_current() {
  [ "$(cat "$pair.ext")" = "$extensions" ] &&
    openssl x509 -in "$pair.crt" -noout -checkend "$renewal_seconds" &&
    openssl verify -CAfile "$authority" "$pair.crt" &&
    [ "$(openssl x509 -in "$pair.crt" -noout -pubkey)" = "$(openssl pkey -in "$pair.key" -pubout)" ]
} >/dev/null 2>&1

# issue PAIR AUTHORITY EXTENSIONS. etcd reads the pair for each connection: with the key kept, one rename renews it.
issue() {
  pair=$config/$1 authority=$config/ca/$2.pem
  extensions=$(printf 'keyUsage = critical, digitalSignature\nauthorityKeyIdentifier = keyid\n%b' "$3")
  is_current && return
  echo "due: $1"
  [ "$mode" != check ] || return 0
  openssl pkey -in "$pair.key" -noout 2>/dev/null || openssl ecparam -name prime256v1 -genkey -noout -out "$pair.key"
  echo "$extensions" >"$pair.ext.new"
  openssl req -new -key "$pair.key" -subj "/CN=${1##*/}" |
    openssl x509 -req -sha256 -CA "$authority" -set_serial "0x$(openssl rand -hex 16)" -days "$days" \
      -extfile "$pair.ext.new" -out "$pair.crt.new"
  mv "$pair.crt.new" "$pair.crt"
  mv "$pair.ext.new" "$pair.ext"
}

publish client
publish peer
issue tls/server client "extendedKeyUsage = serverAuth, clientAuth\nsubjectAltName = $node_names,$service_names"
issue tls/peer peer "extendedKeyUsage = serverAuth, clientAuth\nsubjectAltName = $node_names"
issue ca/workload client 'extendedKeyUsage = clientAuth'
