#!/bin/sh
# Prints, as JSON, what the static pods that hold an address run with. Their files also hold passwords, which stay here.
# read-pods.sh KUBE_VIP_MANIFEST KEEPALIVED_MANIFEST KEEPALIVED_CONFIG
set -eu

# word_after FILE NAME: the word that follows NAME, however the file is quoted, indented or broken into lines.
word_after() {
  [ -f "$1" ] || return 0
  awk -v name="$2" '
    /^[ \t]*#/ { next }
    {
      count = split($0, words, /[^A-Za-z0-9_.:@\/-]+/)
      for (i = 1; i <= count; i++) {
        if (words[i] == "" || words[i] == "value:") continue
        if (found) { print words[i]; exit }
        found = words[i] == name
      }
    }' "$1"
}

# A kube-vip that serves only Services may be given the address too, and does not hold it.
control_plane_address() {
  case $(word_after "$1" cp_enable) in
    [Tt]* | 1) word_after "$1" address ;;
  esac
}

cat <<JSON
{
  "kube_vip": {
    "image": "$(word_after "$1" image:)",
    "address": "$(control_plane_address "$1")",
    "interface": "$(word_after "$1" vip_interface)",
    "bgp": "$(word_after "$1" bgp_enable)",
    "health_check": "$(word_after "$1" control_plane_health_check_address)",
    "leasename": "$(word_after "$1" vip_leasename)",
    "leaseduration": "$(word_after "$1" vip_leaseduration)",
    "renewdeadline": "$(word_after "$1" vip_renewdeadline)",
    "retryperiod": "$(word_after "$1" vip_retryperiod)"
  },
  "keepalived": {
    "image": "$(word_after "$2" image:)",
    "address": "$([ ! -f "$2" ] || word_after "$3" virtual_ipaddress | cut -d/ -f1)"
  }
}
JSON
