# The arguments are fstab, whether volumes are to be mounted, and the source, mount point and options of each volume.
fstab=$1 volume_mode=$2
shift 2
entries=$(tr -d '\r' <"$fstab" 2>/dev/null | awk 'NF && $1 !~ /^#/')

# fstab and /proc write a space as \040.
decoded() {
  printf %b "$(printf %s "$1" | sed 's/\\\([0-7]\{3\}\)/\\0\1/g')"
}

# lines_for PATH: the lines of standard input that have this mount point.
lines_for() {
  WANTED=$(printf %s "$1" | sed 's/\\/\\134/g; s/ /\\040/g; s/\(.\)\/*$/\1/') awk '
    { point = $2; if (point != "/") sub(/\/+$/, "", point) } point == ENVIRON["WANTED"]'
}

mounted_at() {
  lines_for "$(readlink -f "$1" || echo "$1")" </proc/self/mounts | tail -n 1
}

has_option() {
  case ,$1, in *,"$2",*) ;; *) return 1 ;; esac
}

lacks_device() {
  case $source in
    UUID=* | LABEL=* | PARTUUID=* | PARTLABEL=*) has findfs && ! findfs "$source" >/dev/null 2>&1 ;;
    /dev/*) [ ! -e "$source" ] ;;
    *) false ;;
  esac
}

# Offers the mount unless it would hide data or has nothing to show. Reads the fields that its caller has set.
offer_mount() {
  if has_option "$options" bind && [ ! -e "$source" ]; then
    problem "$point" "$1, and its source is gone" "$2" "Find out what became of $source. To begin with an empty one, play deployctl.cluster.site."
  elif lacks_device; then
    problem "$point" "$1, and no device has $source" "$2" "Attach the disk, or mend the line: lsblk --fs lists the devices."
  elif [ -z "$(mounted_at "$point")" ] && [ -d "$point" ] && [ -n "$(ls -A "$point")" ]; then
    problem "$point" "$1, and holds data that a mount would hide" "$2
$(ls -A "$point" | head -n 5)" "Move that data to $source or elsewhere, and repair again."
  elif echo "$options" | grep -qi 'pass\|secret'; then
    # The options of a repair go into the journal.
    problem "$point" "$1" "$2" "mount $point"
  else
    problem "$point" "$1" "$2" "$3" repair "$4" source "$source" type "$type" options "$options" dump "$dump" pass "$pass"
  fi
}

shows_other_source() {
  has_option "$options" bind && [ "$(stat -Lc %d:%i "$source" 2>&1)" != "$(stat -Lc %d:%i "$point" 2>&1)" ]
}

echo "$entries" | while read -r source point type options dump pass rest; do
  line="$fstab: $source $point $type"
  source=$(decoded "$source") point=$(decoded "$point") options=${options:-defaults}
  [ -n "$source" ] || continue
  if [ -z "$type" ]; then
    problem "$source" "A line of $fstab has too few fields" "$line" 'Mend or remove the line.'
    continue
  fi
  if [ "$type" = swap ] || has_option "$options" noauto || has_option "$options" x-systemd.automount; then continue; fi
  mounted=$(mounted_at "$point")
  same=$(echo "$entries" | lines_for "$point")
  if [ "$(echo "$same" | wc -l)" -gt 1 ]; then
    problem "$point" "$point is in $fstab more than once" "$(echo "$same" | awk '{ print $1, $2, $3 }')" 'Remove the lines that are wrong.'
  elif [ -z "$mounted" ]; then
    [ "$volume_mode" = list ] && printf '%s\n' "$@" | grep -qxF "$point" || offer_mount "$point is not mounted" "$line" 'Mount it.' mount
  elif shows_other_source; then
    problem "$point" "$point does not show $source" "$line
mounted: $mounted" "Stop what uses it and save its data, then: umount $point; mount $point"
  elif has_option "$(echo "$mounted" | cut -d ' ' -f 4)" ro && ! has_option "$options" ro && [ "$type" != squashfs ] && [ "$type" != iso9660 ]; then
    problem "$point" "$point is mounted read-only" "$line
mounted: $mounted" "Look for disk errors in dmesg before: mount -o remount,rw $point"
  fi
done | uniq

while [ $# -gt 0 ]; do
  source=$1 point=$2 type=none options=$3 dump=0 pass=0
  shift 3
  line=$(echo "$entries" | lines_for "$point")
  if [ -n "$line" ]; then
    [ "$(decoded "$(echo "$line" | awk '{ print $1; exit }')")" = "$source" ] ||
      problem "$point" "$point has another source in $fstab than in the inventory" "$line" "See which holds the data. The inventory says $source."
  elif [ -n "$(mounted_at "$point")" ] && shows_other_source; then
    problem "$point" "$point is not in $fstab, and does not show $source" "$(mounted_at "$point")" 'Save its data, unmount it and repair again.'
  else
    offer_mount "$point is not in $fstab" "The inventory has it as a local volume, from $source." "Add it to $fstab and mount it." "$volume_mode"
  fi
done
