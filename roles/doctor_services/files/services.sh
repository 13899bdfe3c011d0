# The arguments say whether the inventory makes this host a node, and whether etcd's manifest is in doubt.
wanted=$1 etcd_in_doubt=$2

if [ ! -e "$CONFIG_DIR/kubelet.conf" ]; then
  [ -n "$wanted" ] || [ -e /var/lib/kubelet/config.yaml ] || skip 'not a node'
  fix='Join the host with deployctl.cluster.site. If it was a member, take it out with deployctl.cluster.remove-node first.'
  ! is_joined || fix='Play deployctl.cluster.renew, which makes that file again. It needs a control plane to sign, so repair does not.'
  problem kubelet 'kubelet has no credentials' "$CONFIG_DIR/kubelet.conf is missing." "$fix"
  exit
fi
[ -d /run/systemd/system ] || {
  unchecked kubelet 'kubelet and containerd could not be checked' 'The host does not run systemd.' ''
  exit
}

# A kubelet that starts makes the pods match the manifests, whatever became of those while it was away.
restarts() {
  [ "$1" = kubelet ] && [ -n "$(pids_of etcd)" ] && [ -e "$CONFIG_DIR/pki/etcd/peer.crt" ] || return 0
  # Without the weekday and the zone, which the date of uutils refuses.
  stopped=$(TZ=UTC systemctl show kubelet --property=InactiveEnterTimestamp --value | cut -s -d ' ' -f 2,3)
  stopped=$(date -u -d "${stopped:-@0}" +%s 2>/dev/null || echo 0)
  written=$(stat -c %Z "$MANIFEST_DIR/etcd.yaml" 2>/dev/null) || etcd_in_doubt=yes
  if [ -n "$etcd_in_doubt" ] || [ "$written" -gt "$stopped" ]; then echo etcd; fi
}

ask_containerd() {
  timeout 15 ctr version
}

ask_kubelet() {
  port=$(sed -n 's/^healthzPort: *//p' /var/lib/kubelet/config.yaml 2>/dev/null)
  [ "$port" = 0 ] || curl --silent --show-error --fail --noproxy '*' --max-time 15 "http://127.0.0.1:${port:-10248}/healthz"
}

check_unit() {
  unit=$1 client=$2
  state=$(systemctl is-active "$unit") boot=$(systemctl is-enabled "$unit" 2>/dev/null)
  evidence() {
    echo "systemd says: $state, ${boot:-not installed}"
    journalctl --unit="$unit" --lines=3 --output=cat --quiet --no-pager 2>/dev/null | cut -c 1-200
  }
  case ${boot:-not-found}:$state in
    not-found:*) problem "$unit" "$unit is not installed" "$(evidence)" 'Play deployctl.cluster.site.' ;;
    masked*) problem "$unit" "$unit is masked" "$(evidence)" "Someone meant it to stay off. If that is over: systemctl unmask $unit" ;;
    *:activating) problem "$unit" "$unit keeps starting" "$(evidence)" "Read: journalctl -u $unit" settles yes ;;
    *:active)
      [ "$boot" != disabled ] || problem "$unit at boot" "$unit will not start at boot" "systemd says: $boot" 'Enable it.' repair started unit "$unit"
      if ! has "$client"; then
        unchecked "$unit" "Whether $unit answers is not known" "The host has no $client." "Install $client."
      elif ! answer=$("ask_$unit" 2>&1); then
        problem "$unit" "$unit is running but does not answer" "$answer" 'Restart it. Containers keep running.' \
          repair restarted unit "$unit" restarts "$(restarts "$unit")" settles yes
      fi
      ;;
    *) problem "$unit" "$unit is not running" "$(evidence)" 'Start and enable it.' repair started unit "$unit" restarts "$(restarts "$unit")" ;;
  esac
}

# A restart would not help a containerd that refuses its configuration, and would stop one that still runs on an earlier one.
check_containerd() {
  config=/etc/containerd/config.toml
  if has containerd && [ -e $config ] && ! said=$(containerd --config $config config dump 2>&1 >/dev/null); then
    problem $config "containerd cannot read $config" "$(echo "$said" | tail -n 2)
systemd says: $(systemctl is-active containerd)" 'Mend the file and restart containerd. deployctl.cluster.site writes its own again.'
  elif timeout 15 ctr plugins list 2>/dev/null | awk '$2 == "cri" && $NF == "error" { found = 1 } END { exit !found }'; then
    problem $config 'containerd runs without its plugin for kubelet' "$(ctr plugins list --detailed id==cri | sed -n 's/^.*Message:\s*//p')" \
      "Mend $config and restart containerd. deployctl.cluster.site writes its own again."
  else
    check_unit containerd ctr
  fi
}

if grep -qs 'crio\.sock\|cri-dockerd\.sock' /var/lib/kubelet/config.yaml /var/lib/kubelet/kubeadm-flags.env "$CONFIG_DIR/kubelet-config.yaml"; then
  record status skipped summary 'the runtime is not containerd'
else
  check_containerd
fi
check_unit kubelet curl
