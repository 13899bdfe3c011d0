#!/bin/sh
# The Kubernetes repository at $REPOSITORY among apt's sources.
#   look                 prints as JSON which sources name it, and the first of the $KEYS that verifies it
#   try VERSION PACKAGE CONTAINERD_VERSION   also rehearses the installation; neither changes the host
#   retire SCOPE:FILE... comments out the entries for this minor (`same`) or for the others (`other`)
set -u
export LC_ALL=C
action=$1
shift
own_source=/etc/apt/sources.list.d/kubernetes.sources
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
chmod 755 "$scratch"

# entries enabled|all|urls|commented SCOPE FILE. With `commented` it prints the whole file.
entries() {
  awk -v show="$1" -v scope="$2" -v stanzas="$(case $3 in *.sources) echo 1 ;; esac)" '
    function bare(url) { sub(/^[a-z+]+:\/\/([^\/]*@)?/, "", url); sub(/[\/\r]+$/, "", url); return url }
    function any_minor(url) { gsub(/v1\.[0-9]+/, "v1", url); return url }
    function in_scope(url) { return scope == "same" ? url == ours : url != ours && any_minor(url) == any_minor(ours) }
    function finish(  i, is_chosen) {
      is_chosen = is_named && (show == "all" || !is_disabled)
      for (i = 1; i <= count; i++)
        if (show == "commented") print (is_chosen && lines[i] ~ /[^ \t\r]/ ? "# " : "") lines[i]
        else if (is_chosen && show != "urls") print lines[i]
      if (is_chosen && show == "urls") print named_url
      count = is_named = is_disabled = 0
    }
    BEGIN { ours = bare(ENVIRON["REPOSITORY"]) }
    { lines[++count] = $0; for (i = 1; i <= NF && $i !~ /^#/; i++) if (in_scope(bare($i))) { is_named = 1; named_url = $i } }
    tolower($0) ~ /^enabled:[ \t]*(no|false)/ { is_disabled = 1 }
    !stanzas || !/[^ \t\r]/ { finish() }
    END { finish() }' "$3"
}

retire() {
  entries commented "$1" "$2" >"$scratch/retired" && cat "$scratch/retired" >"$2"
}

# An apt of its own, with the host's settings but none of its hooks: use_apt NAME
use_apt() {
  root=$scratch/$1
  rm -rf "$root"
  mkdir -p "$root/parts" "$root/lists/partial" "$root/cache"
  cat >"$root/apt.conf" <<EOF
#clear APT::Update;
APT::Update::Error-Mode "any";
Acquire { Retries "1"; http::Timeout "20"; https::Timeout "20"; };
Dir::Etc { SourceList "$root/sources.list"; SourceParts "$root/parts"; };
Dir::State::Lists "$root/lists";
Dir::Cache "$root/cache";
EOF
}

run() {
  program=$1
  shift
  "$program" -c "$root/apt.conf" "$@" >"$scratch/output" 2>"$scratch/errors" </dev/null
}

fetch() {
  rm -f "$2"
  run /usr/lib/apt/apt-helper download-file "$1" "$2"
}

errors() {
  { grep -hE '^ [^ ].* : |^  .*(Depends|Conflicts|Breaks): ' "$scratch/output"; grep -E '^[EW]: ' "$scratch/errors"; } |
    head -n 4 | sed 's|//[^/ ]*@|//|g' | tr -d '"\134' | tr -s '\001-\040' ' '
}

# Signatures are judged on one copy of a repository's Release, so that no fault of the mirror passes for a bad key.
# copy_release URL FOLDER
copy_release() {
  use_apt fetch
  rm -rf "$2"
  mkdir -m 755 "$2"
  if ! fetch "$1InRelease" "$2/InRelease"; then
    rm -f "$2"/*
    fetch "$1Release" "$2/Release" || return
    fetch "$1Release.gpg" "$2/Release.gpg" || rm -f "$2"/Release.gpg*
  fi
  chmod 644 "$2"/*
}

# accepts FOLDER FILE_NAME ENTRIES [OPTION...]: whether apt takes the copy through these entries.
accepts() {
  use_apt signature
  echo '#clear Acquire::IndexTargets;' >>"$root/apt.conf"
  printf '%s\n' "$3" | sed -E "s|[a-z+]+://[^[:space:]]*|file:$1/|g" >"$root/parts/$2"
  shift 3
  run apt-get "$@" update
}

# Whether the copy is signed and sound, and only the entries' key keeps apt from taking it.
rejects_key() {
  grep -qs '^-----END PGP SIGNATURE-----' "$1"/* && ! accepts "$@" && accepts "$@" --allow-insecure-repositories
}

verifies() {
  accepts "$release" key.list "deb [signed-by=$1] $REPOSITORY /" && key_file=$1 && return
  reason=${reason:-$(errors | sed "s|file:$release|the repository|g")}
  return 1
}

# A repository that has ended keeps the key as it was, while those of later minors have it extended.
choose_key() {
  installed=$(sed -n 's/^Signed-By: *\(\/[^ ]*\)$/\1/p' $own_source 2>/dev/null | head -n 1)
  for url in $KEYS; do
    if ! fetch "$url" "$scratch/key.gpg"; then
      reason=${reason:-$(errors)}
      # The next run may get it again, so a key that works does not give way to a later one.
      [ -n "$installed" ] && verifies "$installed" && key=$installed && return
      continue
    fi
    file=$scratch/key.gpg
    ! grep -q 'BEGIN PGP' "$file" || { file=$scratch/key.asc && mv "$scratch/key.gpg" "$file"; }
    chmod 644 "$file"
    verifies "$file" || continue
    if cmp -s "$file" "$installed"; then key=$installed; else key=$url; fi
    return
  done
  [ -z "$installed" ] || ! verifies "$installed" || key=$installed
}

judge_other_sources() {
  for file in /etc/apt/sources.list /etc/apt/sources.list.d/*.list /etc/apt/sources.list.d/*.sources; do
    [ "$file" != $own_source ] || continue
    for url in $(entries urls "$1" "$file" 2>/dev/null | tr -d '\r' | sort -u); do
      copy=$release
      [ "$1" = same ] || { copy=$scratch/other-release && copy_release "${url%/}/" "$copy"; } || continue
      text=$(REPOSITORY=$url entries enabled same "$file")
      if accepts "$copy" "${file##*/}" "$text"; then
        [ "$1" != same ] || other_source=$file
      elif rejects_key "$copy" "${file##*/}" "$text"; then
        broken="$broken $1:$file"
        break
      fi
    done
  done
}

is_installed() {
  [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

offered() {
  run apt-cache madison "$1"
  awk '$2 == "|" && $NF == "Packages" { print $3 }' "$scratch/output"
}

use_future_sources() {
  use_apt trial
  cp -L /etc/apt/sources.list "$root/" 2>/dev/null
  cp -L /etc/apt/sources.list.d/* "$root/parts/" 2>/dev/null
  cp -p /var/lib/apt/lists/*_* "$root/lists/" 2>/dev/null
  rm -f "$root/parts/${own_source##*/}"
  for entry in $broken; do retire "${entry%%:*}" "$root/$(echo "${entry#*:/etc/apt/}" | sed s/^sources.list.d/parts/)"; done
  [ -n "$other_source" ] || echo "deb [signed-by=$key_file] $REPOSITORY /" >"$root/parts/cluster-trial.list"
}

# Leaves what would go wrong in $obstacle, and its particulars in $reason.
rehearse() {
  version=$1 package=$2 containerd_version=$3
  use_future_sources
  run apt-get update || { obstacle=update reason=$(errors); return; }
  [ -z "$(ls /var/lib/dpkg/updates)" ] || { obstacle=conflict reason="dpkg was interrupted, so run 'dpkg --configure -a'"; return; }
  offered kubeadm | grep -q "^$version-" ||
    { obstacle=version reason=$(offered kubeadm | sed 's/-.*//' | uniq | head -n 5 | paste -s -d ' ' -); return; }
  set -- "kubeadm=$version-*" "kubectl=$version-*" "kubelet=$version-*"
  is_installed iptables || set -- "$@" iptables
  if ! is_installed "$package"; then
    [ -n "$(offered "$package")" ] || { obstacle=containerd; return; }
    as_in_cluster=$(offered "$package" | grep -E "^([0-9]+:)?${containerd_version}[-~+]" | head -n 1)
    containerd_spec=$package${as_in_cluster:+=$as_in_cluster}
    set -- "$@" "$containerd_spec"
  fi
  run apt-get --simulate install "$@" || { obstacle=conflict reason=$(errors); return; }
  containerd=$(sed -n "s/^Inst $package [^(]*(\([0-9]*:\)\{0,1\}\([0-9]*\.[0-9]*\.[0-9]*\).*/\2/p" "$scratch/output")
  reason=$(awk '$1 == "Remv" { print $2 }' "$scratch/output" | sort | paste -s -d ' ' -)
  [ -z "$reason" ] || { obstacle=removal; return; }
  reason=$(awk '$1 == "Inst" && $2 !~ /^kube(adm|ctl|let)$/ { print $2 }' "$scratch/output" |
    grep -xF -e "$(apt-mark showhold)" | paste -s -d ' ' -)
  [ -z "$reason" ] || obstacle=hold
}

if [ "$action" = retire ]; then
  for entry; do retire "${entry%%:*}" "${entry#*:}" || exit; done
  exit
fi

key='' key_file='' other_source='' broken='' obstacle='' reason='' containerd='' containerd_spec=''
release=$scratch/release
if copy_release "$REPOSITORY" "$release"; then
  judge_other_sources same
  [ "$action" = look ] || judge_other_sources other
  [ -n "$other_source" ] || choose_key
  [ -n "$other_source$key" ] || obstacle=key
else
  obstacle=reach reason=$(errors)
fi
[ -n "$obstacle" ] || [ "$action" = look ] || rehearse "$@"

own=none own_is_rejected=false
own_entries=$(entries enabled same $own_source 2>/dev/null)
if [ -n "$own_entries" ]; then
  own=enabled
  [ "$obstacle" != key ] || ! rejects_key "$release" own.sources "$own_entries" || own_is_rejected=true
elif entries all same $own_source 2>/dev/null | grep -q '^X-Disabled-Until:'; then
  own=suspended
fi
printf '{"obstacle": "%s", "reason": "%s", "key": "%s", ' "$obstacle" "${reason% }" "$key"
printf '"own_is_rejected": %s, ' $own_is_rejected
printf '"own_source": "%s", "other_source": "%s", "broken_sources": "%s", ' $own "$other_source" "${broken# }"
printf '"containerd": "%s", "containerd_spec": "%s"}\n' "$containerd" "$containerd_spec"
