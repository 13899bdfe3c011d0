# The arguments are the folder of copies, the folder for strays, and the names of other manifests that belong here.
strays=$2
# By version, so that what was kept before an upgrade is never put back after it.
copies=$1/$(kubeadm version --output short 2>/dev/null || echo unknown)
shift 2
components='etcd kube-apiserver kube-controller-manager kube-scheduler'

pod_in() {
  grep -q 'kind"\{0,1\}: *["'\'']\{0,1\}Pod' "$1" 2>/dev/null || return 0
  tr -d '\r"'\' <"$1" | awk '/metadata *:/ { inside = 1 }
    inside && match($0, /(^|[ {,])name *: *[a-z0-9.-]+/) { name = substr($0, RSTART, RLENGTH); sub(/.*: */, "", name); print name; exit }'
}

# The two programs whose restart the next host must wait for.
restarted_by() {
  case $1 in etcd | kube-apiserver) echo "$1" ;; esac
}

is_expected() {
  [ ! -e "$copies/$1.yaml" ] || return 0
  if [ "$1" = etcd ]; then [ -e "$CONFIG_DIR/pki/etcd/peer.crt" ]; else [ -e "$CONFIG_DIR/controller-manager.conf" ]; fi
}

check_component() {
  name=$1.yaml file=$MANIFEST_DIR/$1.yaml copy=$copies/$1.yaml
  if [ ! -e "$file" ] && [ -e "$copy" ]; then
    problem "$file" "$name is missing" "A copy is in $copy." 'Put the copy back.' repair restore reference "$copy"
  elif [ ! -e "$file" ]; then
    problem "$file" "$name is missing" "There is no copy in $copies." \
      'Restore it from a backup, or make it again with `kubeadm init phase` and the configuration of the cluster.'
  elif [ -e "$copy" ] && ! cmp -s "$copy" "$file"; then
    changes=$(diff -U 0 "$copy" "$file" 2>&1 | grep -v '^\(---\|+++\|@@\)' | head -n 20)
    keep="To keep the change instead: cp $file $copy"
    if grep -q '^ *image:' "$file" && [ "$(grep '^ *image:' "$file")" != "$(grep '^ *image:' "$copy")" ]; then
      problem "$file" "$name has drifted, and names another image" "$changes" \
        "This may be an upgrade, which must not be undone blindly. To undo it: cp $copy $file. $keep"
    else
      problem "$file" "$name has drifted" "$changes" "Put the copy back, which restarts the pod. $keep" \
        repair restore reference "$copy" restarts "$(restarted_by "$1")"
    fi
  elif [ -z "$(pod_in "$file")" ]; then
    problem "$file" "$name holds no Pod" "$(ls -l "$file")" 'Restore it from a backup.'
  elif [ -z "$(pids_of "$1")" ]; then
    problem "$1" "$1 is not running" "$name is there, but no process has that name." \
      "See to kubelet and containerd, or read /var/log/pods/kube-system_$1-*." settles yes
  elif [ ! -e "$copy" ]; then
    unchecked "$file" "Whether $name has drifted is not known" "There is no copy in $copies to compare it with." \
      'Keep a copy of the present manifest, whose program is running.' repair adopt reference "$copy"
  fi
}

# Prints the name that a file should have to be the manifest of this pod.
rightful_name() {
  pod=$1
  shift
  for name in $(printf '%s.yaml ' $components) "$@"; do
    if [ "${name%.*}" = "$pod" ] || [ "$(pod_in "$MANIFEST_DIR/$name")" = "$pod" ]; then echo "$name" && return; fi
  done
}

check_stray() {
  file=$1 name=${1##*/} pod=$(pod_in "$1") listing=$(ls -ld "$1")
  shift
  rightful=$([ -z "$pod" ] || rightful_name "$pod" "$@")
  if [ -n "$rightful" ]; then
    problem "$file" "$name is a stray file that competes with $rightful" "kubelet reads it too, and it defines the pod $pod.
$listing" "Move it to $strays." repair move needs "$MANIFEST_DIR/$rightful" restarts "$(restarted_by "$pod")"
    return
  fi
  case ${pod:+pod}:$name in
    pod:*.yaml | pod:*.yml | pod:*.json)
      problem "$file" "$name is a stray file, or a static pod of your own" "It alone defines the pod $pod.
$listing" "If it belongs here, list it in doctor_manifests_allowed. If not, move it out of $MANIFEST_DIR."
      ;;
    *)
      problem "$file" "$name is a stray file" "kubelet reads every file here${pod:+, and this one defines the pod $pod}.
$listing" "Move it to $strays." repair move
      ;;
  esac
}

[ -d "$MANIFEST_DIR" ] || [ -e "$CONFIG_DIR/controller-manager.conf" ] || skip "no $MANIFEST_DIR"

for component in $components; do
  ! is_expected $component || check_component $component
done

# kubelet passes over folders, and names that begin with a dot.
for path in "$MANIFEST_DIR"/*; do
  [ -f "$path" ] || continue
  printf '%s\n' $(printf '%s.yaml ' $components) "$@" | grep -qxF -e "${path##*/}" || check_stray "$path" "$@"
done
