limit=$1 seen=
shift

# judge WHAT DF-FLAG FIX
judge() {
  table=$(df -P "$2" "$path" 2>&1) || {
    unchecked "$path $1" "The $1 of $path could not be measured" "$table" ''
    return
  }
  # A file system that has no fixed number of inodes shows a dash.
  used=$(echo "$table" | awk 'NR == 2 { for (i = 2; i <= NF; i++) if ($i ~ /^[0-9]+%$/) { print $i + 0; exit } }')
  [ "${used:-0}" -lt "$limit" ] || problem "$path $1" "The file system of $path has used $used% of its $1" "$table" "$3"
}

for path; do
  device=$(stat -Lc %d "$path" 2>/dev/null) || continue
  case " $seen " in *" $device "*) continue ;; esac
  seen="$seen $device"
  judge space -h "Free some, as repair deletes nothing. Try: du -xh -d 2 $path | sort -h; journalctl --vacuum-size=200M"
  judge inodes -i "Remove files that are not needed. Try: du -x --inodes -d 3 $path | sort -n"
done
