#!/bin/sh
# What a run has done to this host, for the run that follows if it is cut short: look | begin | finish | forget
set -eu
record=$BOOTSTRAP_FOLDER/reboot
boot=$(cat /proc/sys/kernel/random/boot_id)

# A run that was given up a day ago says nothing about today's need to reboot.
look() {
  case $(find "$record" -mmin -1440 -exec cat {} + 2>/dev/null) in
    '' | "$boot") echo due ;;
    finished) echo finished ;;
    *) echo rebooted ;;
  esac
}

case $1 in
  look) look ;;
  begin) echo "$boot" >"$record" && sync "$record" ;;
  finish) echo finished >"$record" ;;
  forget) rm -f "$record" ;;
esac
