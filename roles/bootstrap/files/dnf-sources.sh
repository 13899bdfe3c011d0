#!/bin/sh
# The Kubernetes repository at $REPOSITORY among dnf's.
#   look     prints as JSON which repositories name it, and the first of the $KEYS that verifies it
#   try VERSION PACKAGE CONTAINERD_VERSION   also rehearses the installation; neither changes the host
#   renew    replaces rpm's outdated copy of the key at $KEYS, which dnf would go on using
set -u
export LC_ALL=C
action=$1
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/repos"
proxy=$(sed -n 's/^proxy *= *//p' /etc/dnf/dnf.conf 2>/dev/null)
[ -z "$proxy" ] || export http_proxy="$proxy" https_proxy="$proxy"

fetch() {
  echo "url = \"$1\"" | curl --config - --fail --silent --show-error --location --max-time 20 --output "$2" 2>"$scratch/errors"
}

run_dnf() {
  dnf --setopt=cachedir="$scratch/cache" --setopt=logdir="$scratch" "$@" >"$scratch/output" 2>"$scratch/errors" </dev/null
}

errors() {
  head -n 5 "$scratch/errors" | sed 's|//[^/ ]*@|//|g' | tr -d '"\134' | tr -s '\001-\040' ' '
}

# Lines of "own|related|unrelated ID guarded|upgrades". This role's own is disabled, and has the module's spacing.
repositories() {
  for file in /etc/yum.repos.d/*.repo; do
    [ ! -f "$file" ] || awk -v file="${file##*/}" '
      function bare(url) { sub(/^[^\/]*\/\/([^\/]*@)?/, "", url); sub(/[\/ ]+$/, "", url); gsub(/v1\.[0-9]+/, "v1", url); return url }
      function finish() {
        if (id != "") print (marks == 2 && file == id ".repo" ? "own" : is_related ? "related" : "unrelated"), id, (is_guarded ? "guarded" : "upgrades")
        marks = is_related = is_guarded = 0
      }
      { sub(/\r$/, "") }
      /^\[.*\]/ { finish(); id = $0; gsub(/^\[|\].*/, "", id) }
      $0 == "enabled = 0" || $0 == "name = Kubernetes" { marks++ }
      /^baseurl *=/ && bare($0) == bare(ENVIRON["REPOSITORY"]) { is_related = 1 }
      /^enabled *= *(0|[Ff]alse|no)/ || /^exclude(pkgs)? *=.*kube/ { is_guarded = 1 }
      END { finish() }' "$file"
  done
}

describe_repository() {
  printf '[cluster-trial]\nname=trial\nbaseurl=%s\nskip_if_unavailable=0\n%b\n' "$REPOSITORY" "$1" >"$scratch/repos/trial.repo"
  rm -rf "$scratch/cache"
}

# A repository that has ended keeps the key as it was, while those of later minors have it extended.
# A mirror may sign only its packages, and then a key cannot be tried before they are installed.
choose_key() {
  fetch "${REPOSITORY}repodata/repomd.xml.asc" "$scratch/signature" || rm -f "$scratch/signature"
  configured=$(sed -n 's/^gpgkey = //p' "/etc/yum.repos.d/$own_id.repo" 2>/dev/null | grep -xF -e "$(echo "$KEYS" | tr -s ' ' '\n')")
  # Without a signature, nothing shows that another key is better than the host's.
  candidates=$configured
  [ -n "$configured" ] && [ ! -e "$scratch/signature" ] || candidates="$configured $KEYS"
  for url in $candidates; do
    describe_repository "repo_gpgcheck=1\ngpgkey=file://$scratch/key"
    if fetch "$url" "$scratch/key" && { [ ! -e "$scratch/signature" ] || run_dnf -y --setopt=reposdir="$scratch/repos" makecache; }; then
      key=$url reason=
      [ -z "$configured" ] || ! rpm_has_key || key=$configured
      return
    fi
    reason=${reason:-$(errors)}
  done
}

keys_in() {
  rpm "$@" -q gpg-pubkey --qf '%{NAME}-%{VERSION}\n' 2>/dev/null | grep '^gpg-pubkey-'
}

text_of_key() {
  rpm "$@" --qf '%{DESCRIPTION}\n' | grep -v : | tr -d '\n'
}

# The copies that rpm has of the fetched key, unless it has that very one.
outdated_keys() {
  rm -rf "$scratch/keys"
  rpm --dbpath "$scratch/keys" --import "$scratch/key" 2>/dev/null || return 0
  for name in $(keys_in --dbpath "$scratch/keys" | grep -xF -e "$(keys_in)"); do
    text_of_key -q "$name" | grep -qF -e "$(text_of_key --dbpath "$scratch/keys" -q "$name")" || echo "$name"
  done
}

rpm_has_key() {
  [ -z "$(outdated_keys)" ] && keys_in --dbpath "$scratch/keys" | grep -qxF -e "$(keys_in)"
}

future_dnf() {
  for id in $related; do set -- "--disablerepo=$id" "$@"; done
  run_dnf --setopt=reposdir="$scratch/repos,/etc/yum.repos.d,/etc/distro.repos.d" "$@"
}

offered() {
  future_dnf --quiet repoquery --qf '%{name} %{version}\n' "$@" && grep . "$scratch/output" | sort -urV -k 2
}

# Packages that go without a successor of their name, from the table of a transaction.
removed() {
  awk '
    /^[A-Z]/ { is_removal = /^Removing/ }
    $1 == "replacing" { name = $2; if (NF == 3) sub(/\.[^.]*$/, "", name); gone[name]; next }
    /^ [^ ]/ && NF > 3 { if (is_removal) gone[$1]; else kept[$1] }
    END { for (name in gone) if (!(name in kept)) print name }' "$scratch/output" | sort | paste -s -d ' ' -
}

# Leaves what would go wrong in $obstacle, and its particulars in $reason.
rehearse() {
  version=$1 package=$2 containerd_version=$3
  # Nothing is installed from it, and dnf would refuse a host whose rpm has no key yet.
  describe_repository gpgcheck=0
  future_dnf -y makecache || { obstacle=update reason=$(errors); return; }
  run_dnf --setopt=reposdir="$scratch/repos" --setopt=disable_excludes=main --quiet repoquery --qf '%{version}\n' kubeadm
  versions=$(grep . "$scratch/output" | sort -urV)
  echo "$versions" | grep -qxF "$version" || { obstacle=version reason=$(echo "$versions" | head -n 5 | paste -s -d ' ' -); return; }
  set --
  for spec in iptables "kubeadm-$version" "kubectl-$version" "kubelet-$version"; do
    rpm -q "$spec" >/dev/null || rpm -q --whatprovides "$spec" >/dev/null || set -- "$@" "$spec"
  done
  if ! rpm -q --whatprovides "$package" >/dev/null; then
    offers=$(offered --whatprovides "$package")
    [ -n "$offers" ] || { obstacle=containerd; return; }
    chosen=$(echo "$offers" | grep " $containerd_version\$" || echo "$offers" | head -n 1)
    containerd=${chosen#* } containerd_spec=${chosen% *}-${chosen#* }
    set -- "$@" "$containerd_spec"
  fi
  # dnf has one exit status for a transaction that was declined and one that is impossible. Only the first has a table.
  [ $# = 0 ] || future_dnf --assumeno install "$@" || grep -q '^Transaction Summary' "$scratch/output" ||
    { obstacle=conflict reason=$(errors); return; }
  [ $# = 0 ] || reason=$(removed)
  [ -z "$reason" ] || obstacle=removal
}

if [ "$action" = renew ]; then
  fetch "$KEYS" "$scratch/key" || { errors >&2; exit 1; }
  for name in $(outdated_keys); do rpm --erase --allmatches "$name" || exit; done
  rpm --import "$scratch/key"
  exit
fi

key='' obstacle='' reason='' containerd='' containerd_spec=''
related=$(repositories | awk '$1 == "related" { print $2 }' | paste -s -d ' ' -)
own_id=kubernetes
! repositories | grep -qE '^((un)?related kubernetes|own cluster-kubernetes) ' || own_id=cluster-kubernetes
if fetch "${REPOSITORY}repodata/repomd.xml" "$scratch/index"; then
  choose_key
  [ -n "$key" ] || obstacle=key
else
  obstacle=reach reason=$(errors)
fi
[ -n "$obstacle" ] || [ "$action" = look ] || rehearse "$@"

printf '{"obstacle": "%s", "reason": "%s", "key": "%s", ' "$obstacle" "${reason% }" "$key"
printf '"outdated_keys": "%s", ' "$([ -z "$key" ] || outdated_keys | paste -s -d ' ' -)"
printf '"own_id": "%s", "related": "%s", ' $own_id "$related"
printf '"upgrading": "%s", ' "$(repositories | awk '$1 == "related" && $3 == "upgrades" { print $2 }' | paste -s -d ' ' -)"
printf '"containerd": "%s", "containerd_spec": "%s"}\n' "$containerd" "$containerd_spec"
