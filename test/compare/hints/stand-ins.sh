# shellcheck shell=sh
# Gives a lab host programs that only pretend to load modules and to reboot, since its kernel is the machine's.
set -e
mkdir -p /run/proc "/lib/modules/$(uname -r)" /etc/modules-load.d /etc/modprobe.d
mount --rbind --make-rprivate /proc /run/proc
mount -t tmpfs -o mode=755 tmpfs /proc
for name in /run/proc/[a-z]*; do [ "$name" = /run/proc/modules ] || ln -s "$name" /proc; done
: >/proc/modules
: >"/lib/modules/$(uname -r)/modules.builtin"
echo 0 >/run/boot_id
mount --bind /run/boot_id /proc/sys/kernel/random/boot_id
for name in modprobe shutdown reboot halt poweroff; do rm -f "/sbin/$name" "/usr/sbin/$name" "/bin/$name"; done

# A module is on offer if /run/modules has a file of its name, which may say `busy`, `broken` or `alias OTHER`.
mkdir /run/modules
cat >/sbin/modprobe <<'END'
#!/bin/sh
while case $1 in -r) removes=1 ;; -n | --dry-run) dry=1 ;; *) false ;; esac; do shift; done
name=$(echo "$1" | tr - _)
shift
for word; do case $word in -n | --dry-run) dry=1 ;; esac; done
read -r kind other <"/run/modules/$name" || { echo "modprobe: FATAL: Module $name not found" >&2; exit 1; }
[ "$kind" != alias ] || name=$other
[ "$kind$removes" != builtin1 ] || { echo "modprobe: FATAL: Module $name is builtin." >&2; exit 1; }
[ "$kind$removes" != busy1 ] || { echo "modprobe: FATAL: Module $name is in use." >&2; exit 1; }
[ -z "$dry" ] && [ "$kind" != builtin ] || exit 0
if [ -n "$removes" ]; then exec sed -i "/^$name /d" /proc/modules; fi
[ "$kind" != broken ] || { echo "modprobe: ERROR: could not insert '$name'" >&2; exit 1; }
grep -q "^$name " /proc/modules || echo "$name 1 0 - Live $(printf '[%s]' "$@")" >>/proc/modules
END

# It notes its call beside itself. `now`, `0` and `+0` are one time.
cat >/sbin/shutdown <<'END'
#!/bin/sh
{ printf '[%s]' "${0##*/}" "$@"; echo; } | sed 's/\[now]/[0]/; s/\[+/[/' >>"$0.calls"
[ ! -e "$0.refuses" ] || { echo refused >&2; exit 1; }
read -r boot </run/boot_id
echo $((boot + 1)) >/run/boot_id
END
chmod 755 /sbin/modprobe /sbin/shutdown
cp /sbin/shutdown /sbin/reboot
