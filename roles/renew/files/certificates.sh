#!/bin/sh
# look               prints as JSON how this host's certificates stand
# revive | renew     renews those of a control plane. `revive` notes which had expired, until `revived`
# finish             notes that the programs have the new ones
# issue NODE         prints a kubeconfig for that node's kubelet
# adopt              gives kubelet the certificate of the kubeconfig that `issue` printed
set -eu
umask 077
config=/etc/kubernetes
kubelet_pki=/var/lib/kubelet/pki
kubelet_pem=$kubelet_pki/kubelet-client-current.pem
issued=/run/cluster-bootstrap-kubelet.yml
cd "$BOOTSTRAP_FOLDER"
AUTHORITIES='pki/ca pki/front-proxy-ca pki/etcd/ca'
LEAVES='pki/apiserver.crt pki/apiserver-kubelet-client.crt pki/apiserver-etcd-client.crt pki/front-proxy-client.crt
  pki/etcd/server.crt pki/etcd/peer.crt pki/etcd/healthcheck-client.crt admin.conf super-admin.conf controller-manager.conf scheduler.conf'
MONTH=2592000

embedded() {
  sed -n "s/^ *client-$1-data: *//p" "$2" | head -n 1 | base64 -d
}

certificate_in() {
  case $1 in
    *.conf) embedded certificate "$1" | grep . || cat "$(sed -n 's/^ *client-certificate: *//p' "$1")" ;;
    *) cat "$1" ;;
  esac
}

# lasts SECONDS FILE
lasts() {
  certificate_in "$2" | openssl x509 -noout -checkend "$1"
} >/dev/null 2>&1

ending_within() {
  for name in $LEAVES; do [ ! -e "$config/$name" ] || lasts "$1" "$config/$name" || echo "$name"; done
}

obstacle() {
  command -v openssl >/dev/null || { echo 'has no openssl; install it' && return; }
  for name in $AUTHORITIES; do
    [ -e "$config/$name.crt" ] || continue
    lasts 0 "$config/$name.crt" || echo "has an expired authority in $config/$name.crt, which must be rotated by hand"
    [ ! -e $config/pki/apiserver.key ] || [ -e "$config/$name.key" ] || echo "lacks $config/$name.key, so it cannot sign"
  done
}

answer() {
  if "$@"; then echo true; else echo false; fi
}

is_renewed() {
  [ -n "$(find renewed -mmin -1440 2>/dev/null)" ] && [ -z "$(ending_within $MONTH)" ]
}

# kubelet makes the certificate that it serves with once, and never renews it.
has_old_serving_certificate() {
  [ -e $kubelet_pki/kubelet.crt ] && ! lasts $MONTH $kubelet_pki/kubelet.crt
}

look() {
  printf '{"name": "%s", "obstacle": "%s", "is_renewed": %s, ' "$NODE" "$(obstacle | head -n 1)" "$(answer is_renewed)"
  printf '"expired": [%s], ' "$({ ending_within 0 && cat expired 2>/dev/null; } | sort -u | sed 's/.*/"&"/' | paste -s -d, -)"
  printf '"kubelet_is_valid": %s, ' "$(answer lasts 0 $config/kubelet.conf)"
  printf '"has_old_serving_certificate": %s}\n' "$(answer has_old_serving_certificate)"
}

renew() {
  trap '' HUP
  exec 9>lock
  flock 9
  rm -f renewed
  kubeadm certs renew all --config renew.yml </dev/null >/dev/null
  left=$(ending_within 0)
  [ -z "$left" ] || { echo "kubeadm has not renewed $left" >&2 && exit 1; }
}

revive() {
  ending_within 0 >>expired
  renew
  # kubelet would wait up to five minutes before it tried a crashed container again.
  systemctl restart kubelet
}

revived() {
  rm -f expired
}

drop_serving_certificate() {
  ! has_old_serving_certificate || { rm -f $kubelet_pki/kubelet.crt $kubelet_pki/kubelet.key && systemctl restart kubelet; }
}

finish() {
  touch renewed
}

issue() {
  kubeadm kubeconfig user --config renew.yml --org system:nodes --client-name "system:node:$1" </dev/null 2>/dev/null
}

# As kubelet keeps it, so that it goes on rotating it. kubelet.conf keeps its server, which on a control plane is its own.
adopt() {
  trap 'rm -f $issued' EXIT
  mkdir -p $kubelet_pki
  pem=$kubelet_pki/kubelet-client-$(date +%Y-%m-%d-%H-%M-%S).pem
  { embedded certificate $issued && embedded key $issued; } >"$pem"
  lasts 0 "$pem"
  ln -sf "$pem" $kubelet_pem
  [ -e $config/kubelet.conf ] && from=$config/kubelet.conf || from=$issued
  sed -E "s#^( *client-(certificate|key))-data:.*#\1: $kubelet_pem#" "$from" >$config/.kubelet.conf
  mv $config/.kubelet.conf $config/kubelet.conf
  systemctl restart kubelet
}

"$@"
