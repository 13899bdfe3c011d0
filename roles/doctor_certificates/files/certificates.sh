days=$1 seen=

# judge FILE PEM
judge() {
  seen=yes
  has openssl || {
    unchecked openssl 'The certificates could not be read' 'The host has no openssl.' 'Install openssl.'
    exit
  }
  end=$(echo "$2" | openssl x509 -noout -enddate -checkend $((days * 86400)) 2>&1) && return
  case $1 in
    *ca.crt | *ca.pem) fix="A certificate authority must be rotated by hand, as Kubernetes' documentation describes." ;;
    */kubelet*) fix='kubelet renews this itself while it reaches the API. Once it has expired, join the host again.' ;;
    /etc/ssl/etcd/*) fix='Renew it with the tool that installed etcd.' ;;
    *) fix="On one control plane at a time: kubeadm certs renew all, then restart the control plane's pods." ;;
  esac
  case $1 in
    *ca.crt | *ca.pem | /etc/ssl/etcd/* | */kubelet-server-*) ;;
    */kubelet*) ! is_joined || fix='kubelet renews this itself while it reaches the API. Once it has expired, play deployctl.cluster.renew.' ;;
    *) ! is_joined || fix="Play deployctl.cluster.renew, which renews kubeadm's certificates." ;;
  esac
  end=$(echo "$end" | sed -n 's/^notAfter=/It is valid until /p')
  if [ -z "$end" ]; then
    problem "$1" "$1 holds no certificate that can be read" "$(ls -lL "$1" 2>&1)" 'Restore it from a backup.'
  elif echo "$2" | openssl x509 -noout -checkend 0 >/dev/null; then
    problem "$1" "$1 expires within $days days" "$end" "$fix"
  else
    problem "$1" "$1 has expired" "$end" "$fix"
  fi
}

# Kubespray has pki as a link to ssl, and etcd's files apart.
for file in "$CONFIG_DIR"/pki/*.crt "$CONFIG_DIR"/pki/etcd/*.crt /etc/ssl/etcd/ssl/*.pem /var/lib/kubelet/pki/kubelet-*-current.pem; do
  case $file in *-key.pem) continue ;; esac
  [ ! -e "$file" ] || judge "$file" "$(sed -n '/BEGIN CERTIFICATE/,/END CERTIFICATE/p' "$file")"
done
for file in "$CONFIG_DIR"/*.conf; do
  data=$(sed -n 's/^ *client-certificate-data: *//p' "$file" 2>/dev/null | head -n 1)
  [ -z "$data" ] || judge "$file" "$(echo "$data" | base64 -d)"
done
[ -n "$seen" ] || skip 'no certificates'
