#!/bin/sh
# make-authorities.sh CONFIG_DIR CLUSTER_NAME. Peers have an authority of their own, so no client can pass for a member.
set -eu
PATH=$PATH:/usr/local/bin
umask 077
AUTHORITY_DAYS=36500
cd "$1/ca"

for authority in client peer; do
  [ ! -e $authority.pem ] || continue
  cat >request.cnf <<CONFIG
[req]
prompt = no
distinguished_name = subject
x509_extensions = extensions
[subject]
CN = $2 $authority CA
[extensions]
basicConstraints = critical, CA:true
keyUsage = critical, keyCertSign
subjectKeyIdentifier = hash
CONFIG
  openssl ecparam -name prime256v1 -genkey -noout -out $authority.new
  certificate=$(openssl req -x509 -new -sha256 -config request.cnf -key $authority.new -days $AUTHORITY_DAYS)
  echo "$certificate" >>$authority.new
  mv $authority.new $authority.pem
done
rm -f request.cnf
