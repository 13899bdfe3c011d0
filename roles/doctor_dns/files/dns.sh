# shellcheck shell=sh
api=$1 config=/var/lib/kubelet/config.yaml

[ -e $config ] || skip 'not a node'
[ "$api" != down ] || skip 'needs the API'
server=$(sed -n '/^clusterDNS:/ { n; s/^ *- *//p; }' $config | tr -d "\"'")
domain=$(sed -n 's/^clusterDomain: *//p' $config | tr -d "\"'")
[ -n "$server" ] || skip 'kubelet names no DNS server'
has bash || {
  unchecked dns "The cluster's DNS could not be asked" 'The host has no bash.' 'Install bash, or add dns to doctor_skip.'
  exit
}
name=kubernetes.default.svc.${domain:-cluster.local}

# Nodes need not have dig. This is a header that announces one question, the name label by label, and type A of class IN.
question() {
  printf '\1\1\1\0\0\1\0\0\0\0\0\0'
  for label in $(echo "$name" | tr . ' '); do printf "%b%s" "\\0$(printf %o ${#label})" "$label"; done
  printf '\0\0\1\0\1'
}

# Prints the answer's response code. dd makes one datagram of the question.
ask() {
  # shellcheck disable=SC2016 # for the inner shell
  question | bash -c 'exec 3<>"/dev/udp/$1/53" && dd obs=512 >&3 && timeout 3 dd bs=512 count=1 <&3' bash "$server" 2>/dev/null |
    od -An -tu1 -j3 -N1 2>/dev/null | awk '{ print $1 % 16 }' | grep .
}

code=$(ask || ask)
case $code in
  0) ;;
  '')
    problem dns "The cluster's DNS at $server does not answer this node" "Two questions for $name got no answer." \
      'Mend what is named for network and pods, here and on the nodes of CoreDNS. Else read: kubectl -n kube-system get deployment,pods,endpointslices -l k8s-app=kube-dns' \
      settles yes
    ;;
  *)
    problem dns "The cluster's DNS at $server does not know $name" "Its response code is $code." \
      "Compare clusterDomain in $config with: kubectl -n kube-system get configmap coredns -o yaml" settles yes
    ;;
esac
