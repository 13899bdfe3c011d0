#!/bin/sh
set -eu
exec keepalived --use-file /etc/keepalived/keepalived.conf --dont-fork --vrrp --log-console --log-detail \
  --pid /tmp/keepalived.pid --vrrp_pid /tmp/vrrp.pid
