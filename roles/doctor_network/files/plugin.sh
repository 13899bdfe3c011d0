# shellcheck shell=sh
# Prints the network plugin's configuration that containerd would take, and the programs that it can find.
settings=$(containerd config dump 2>/dev/null) || settings=

# setting NAME DEFAULT
setting() {
  echo "$settings" | sed -n "s/^ *$1s\{0,1\} = //p" | tr -d "\"'[]" | tr , ' ' | grep / || echo "$2"
}

folder=$(setting conf_dir /etc/cni/net.d) bins=$(setting bin_dir /opt/cni/bin)
file=$(printf '%s\n' "$folder"/* | grep -E '\.(conf|conflist|json)$' | sort | head -n 1)
record known "$([ -z "$settings" ] || echo yes)" folder "$folder" file "$file" text "$([ -z "$file" ] || head -c 65536 "$file")" \
  bins "$bins" routed "$([ ! -e /etc/cni/pod-routes.sh ] || echo yes)" \
  programs "$(for bin in $bins; do for program in "$bin"/*; do [ ! -x "$program" ] || echo "${program##*/}"; done; done)"
