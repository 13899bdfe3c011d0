#!/bin/sh
# On a lab host: starts the containers and makes the chroot that containers.lab.test.ts reaches.
# SHARE is where the machine has /share.
set -eu
share=$1
mkdir -p "$share" /srv/small/bin /srv/small/etc /srv/small/root /etc/containers
mount --bind /share "$share"

# One root has the host's programs, and one only BusyBox.
cd "$share"
mkdir -p full/usr full/etc full/dev full/proc full/root full/home/ops full/var/tmp full/tmp
chmod 1777 full/tmp full/var/tmp /srv/small/root
chown ops full/home/ops
for name in bin sbin lib lib64; do ln -s "usr/$name" "full/$name"; done
for name in passwd group shadow sudoers sudoers.d pam.d security alternatives hosts; do cp -a "/etc/$name" full/etc; done
cp -a full /srv/full
cd /srv/small
mkdir -m 1777 tmp
cp /usr/bin/busybox bin
ldd bin/busybox | grep -o '/[^ ]*' | xargs -I{} cp --parents {} .
chroot . /bin/busybox --install -s /bin
echo root:x:0:0::/root:/bin/sh >etc/passwd
cp -a . "$share/small"

systemd-run --quiet dockerd -H unix:///run/lab-docker.sock --data-root /srv/docker --storage-driver vfs \
  --iptables=false --bridge=none
printf '[storage]\ndriver="vfs"\nrunroot="/run/pods"\ngraphroot="/srv/pods"\n' >/etc/containers/storage.conf
printf '[containers]\ncgroups="disabled"\ndefault_ulimits=[]\n[engine]\ncgroup_manager="cgroupfs"\n' >/etc/containers/containers.conf
podman run -d --name pod-full --network none -v /usr:/usr:ro --rootfs /srv/full sleep 9999
podman run -d --name pod-small --network none --rootfs /srv/small sleep 9999

export DOCKER_HOST=unix:///run/lab-docker.sock
PATH=/usr/bin:$PATH
for _ in $(seq 300); do docker info >/dev/null 2>&1 && break; sleep 0.2; done
tar -C "$share/full" -c . | docker import - full
docker run -d --name dock-full --network none -v /usr:/usr:ro full sleep 9999
docker create --name stopped --network none full sleep 9999

mount --bind -o ro /usr "$share/full/usr"
mount --bind /dev "$share/full/dev"
mount -t proc proc "$share/full/proc"
