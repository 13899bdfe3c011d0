#!/bin/bash
# Boots the host described by FOLDER/settings, from inside the lab's namespaces: boot.sh FOLDER
set -euo pipefail
folder=$1
# shellcheck source=/dev/null
. "$folder/settings"

# Joining the cgroups before unsharing makes them look like the root to the host.
supervise() {
  local cgroup status=129
  for cgroup in "${cgroups[@]}"; do echo $$ >"$cgroup/cgroup.procs"; done
  # The kernel reports a reboot of a PID namespace as SIGHUP.
  while [ $status = 129 ]; do
    status=0
    unshare --net --mount --uts --ipc --cgroup --pid --fork bash "$0" "$folder" || status=$?
    ip link delete "$link" 2>/dev/null || true
  done
  touch "$folder/stopped"
}

connect() {
  hostname "$name"
  ip -batch - <<END
link add eth0 address $mac type veth peer name $link netns $lab_network
link set lo up
address add $address/$prefix_length dev eth0
link set eth0 up
route add default via $gateway
END
  nsenter --net="$lab_network" ip link set "$link" master br0 up
}

mount_root() {
  rm -rf "$folder/work"
  mkdir -p "$folder"/{work,root,layers}
  # The kernel refuses a lower layer inside another, so ours must be on another file system than /.
  mount -t tmpfs tmpfs "$folder/layers"
  cd "$folder/layers"
  cp -a "$layers_folder/." .
  mount -t overlay overlay -o "lowerdir=$layers,upperdir=../upper,workdir=../work$overlay_options" ../root
  cd "$folder/root"
  mount -t tmpfs -o mode=755 tmpfs run
  mkdir run/sshd run/lock
  mount --bind "$lab/share" share
}

# Only what the kernel keeps per namespace is writable, so a host cannot change the machine.
mount_kernel() {
  local file
  mount -t proc proc proc
  mount --bind proc/sys proc/sys
  mount --bind proc/sys/net proc/sys/net
  mount -o remount,bind,ro proc/sys
  for file in proc/sysrq-trigger proc/irq proc/bus; do
    [ ! -e $file ] || mount --bind -o ro $file $file
  done
  imitate_sysctl kernel/random/boot_id "$(</proc/sys/kernel/random/uuid)"
  mount -t sysfs -o ro sysfs sys

  mount -t tmpfs -o mode=755 tmpfs dev
  cp -a /dev/{null,zero,full,random,urandom,tty} dev/
  mkdir dev/pts dev/shm
  mount -t devpts -o newinstance,ptmxmode=666,mode=620,gid=5 devpts dev/pts
  mount -t tmpfs tmpfs dev/shm
  ln -s pts/ptmx /proc/self/fd dev/
  cp -P /dev/std{in,out,err} dev/
  ln -s null dev/kmsg
}

imitate_sysctl() {
  local file=run/sysctl-${1//\//.}
  echo "$2" >"$file"
  mount --bind "$file" "proc/sys/$1"
}

mount_cgroups() {
  local controllers controller
  if [ "$cgroup_version" = 2 ]; then
    mount -t cgroup2 cgroup2 sys/fs/cgroup
    return
  fi
  mount -t tmpfs -o mode=755 tmpfs sys/fs/cgroup
  while IFS=: read -r _ controllers _; do
    local target=${controllers#name=}
    target=sys/fs/cgroup/${target:-unified}
    [ -d "/$target" ] || continue
    mkdir "$target"
    case $controllers in
      '') mount -t cgroup2 cgroup2 "$target" ;;
      name=*) mount -t cgroup -o "none,$controllers" cgroup "$target" ;;
      *) mount -t cgroup -o "$controllers" cgroup "$target" ;;
    esac
    if [[ $controllers == *,* ]]; then
      for controller in ${controllers//,/ }; do ln -s "$controllers" "sys/fs/cgroup/$controller"; done
    fi
  done </proc/self/cgroup
}

prepare_for_kubelet() {
  local service
  mount_cgroups
  # An overlay cannot hold the upper layers of containers.
  for service in containerd kubelet; do
    mkdir -p "$folder/$service" "var/lib/$service"
    mount --bind "$folder/$service" "var/lib/$service"
  done
  # kubelet insists on these values, which are the whole machine's.
  imitate_sysctl vm/overcommit_memory 1
  imitate_sysctl kernel/panic 10
  imitate_sysctl kernel/panic_on_oops 1
  # Nor is the machine's swap the host's.
  head -n 1 /proc/swaps >run/swaps
  mount --bind run/swaps proc/swaps
}

# What PID 1 runs on hosts without systemd.
BUSYBOX_ONLY='
  mkdir -p /.busybox/bin /.busybox/sbin
  for program in bin/busybox bin/sudo bin/doas sbin/sshd sbin/unix_chkpwd; do
    [ ! -e /usr/$program ] || cp -aL /usr/$program /.busybox/$program
  done
  sed -i s,/bin/bash$,/bin/sh, /etc/passwd
  mount --bind /.busybox/sbin /usr/sbin
  mount --bind /.busybox/bin /usr/bin
  /usr/bin/busybox --install -s /usr/bin
'
SSHD_ONLY='/usr/sbin/sshd -E /var/log/sshd.log; while :; do sleep 86400 & wait || :; done'

if [ $$ != 1 ]; then
  supervise
  exit
fi

read -r pid _ </proc/self/stat
echo "$pid" >"$folder/pid"
connect
mount_root
mount_kernel
[ "$init" != systemd ] || prepare_for_kubelet

mkdir -p .machine
pivot_root . .machine
cd /
# From here on the machine's files are out of reach, and mounts propagate only within the host.
umount -l /.machine
rmdir /.machine
mount --make-rshared /

confined=(setpriv --bounding-set '-sys_time,-sys_module,-sys_rawio,-syslog')
if [ -f /.lab-setup ]; then
  "${confined[@]}" bash -e /.lab-setup
  rm /.lab-setup
fi
: >/run/lab-booted
case $init in
  # Not through env: that of uutils 0.0.30 forks, and systemd must be PID 1.
  systemd) container=lab exec "${confined[@]}" /lib/systemd/systemd --unit=multi-user.target ;;
  sshd) exec "${confined[@]}" sh -ec "$SSHD_ONLY" ;;
  busybox) exec "${confined[@]}" sh -ec "$BUSYBOX_ONLY$SSHD_ONLY" ;;
esac
