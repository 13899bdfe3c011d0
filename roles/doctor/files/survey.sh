# What the checks of other hosts need to know about this one. The arguments are the virtual addresses.
held=
for address; do
  # kube-proxy binds addresses to kube-ipvs0 on every node, and answers no ARP for them.
  found=$(ip -o address show to "$address" 2>/dev/null) || { held="$held$address ?
"; continue; }
  held="$held$(echo "$found" | awk -v address="$address" 'NF && $2 != "kube-ipvs0" { print address, $2, $4 }')
"
done

# A control plane asks its own API server, which answers even while the virtual address is lost.
server=$(manifest_flag kube-apiserver advertise-address)
case $server in *:*) server="[$server]" ;; esac
port=$(manifest_flag kube-apiserver secure-port)
server=${server:+https://$server:${port:-6443}}
kubeconfig=$CONFIG_DIR/admin.conf selector=
[ -e "$kubeconfig" ] || kubeconfig=$CONFIG_DIR/kubelet.conf selector=--field-selector=metadata.name=$NODE_NAME

api=none answer=
if [ -e "$kubeconfig" ] && has kubectl; then
  ready='.status.conditions[?(@.type=="Ready")]'
  columns="{.metadata.name}|{$ready.status}|{.status.conditions[?(@.status==\"True\")].type}|{$ready.message}"
  api=up
  answer=$(kubectl --kubeconfig="$kubeconfig" ${server:+"--server=$server"} --cache-dir= --request-timeout=8s \
    get nodes $selector --output="jsonpath={range .items[*]}$columns{\"\\n\"}{end}" 2>&1) ||
    api=down answer=$(echo "$answer" | tail -n 1)
fi

proxy=
[ $api != up ] || [ -n "$selector" ] ||
  proxy=$(kubectl --kubeconfig="$kubeconfig" ${server:+"--server=$server"} --cache-dir= --request-timeout=8s --namespace kube-system \
    get daemonset kube-proxy --ignore-not-found \
    --output='jsonpath={.status.numberReady} of {.status.desiredNumberScheduled} pods are ready, on nodes with {.spec.template.spec.nodeSelector}' 2>/dev/null)

record held "$held" api "$api" api_server "$server" api_answer "$answer" \
  etcd_url "$(manifest_flag etcd advertise-client-urls | cut -d , -f 1)" \
  proxy "$proxy" ports "$(ss -Hltn 2>/dev/null | awk '$4 !~ /^(127\.|\[::1\])/ { sub(".*:", "", $4); print $4 }')" \
  address "$(sed -n 's/.*--node-ip=\([0-9.]*\).*/\1/p' /var/lib/kubelet/kubeadm-flags.env "$CONFIG_DIR/kubelet.env" 2>/dev/null | head -n 1)" \
  announcers "$(pids_of keepalived; pids_of kube-vip)" \
  kubelet "$([ ! -e /var/lib/kubelet/config.yaml ] && [ ! -e "$CONFIG_DIR/kubelet.conf" ] || echo present)"
