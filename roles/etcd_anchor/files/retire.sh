#!/bin/sh
# On a host whose member has been removed: retire.sh CONFIG_DIR DATA_DIR MANIFEST. Prints "retired" if anything was left.
set -eu
config=$1 data=$2 manifest=$3

[ -d "$config/state" ] || exit 0
rm -f "$manifest"
[ ! -e "$data/member" ] || mv "$data/member" "$data/stale-$(date -u +%Y%m%dT%H%M%SZ)"
rm -rf "$config/ca" "$config/tls" "$config/state"
echo retired
