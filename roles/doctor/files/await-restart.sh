# kubelet may take 20 seconds to notice a manifest, and restarts nothing if the pod in it is the same.
program=$1 before=$2 seconds=0
while [ -n "$before" ] && [ -n "$(pids_of kubelet)" ] && [ "$(pids_of "$program")" = "$before" ] && [ $seconds -lt 55 ]; do
  sleep 1
  seconds=$((seconds + 1))
done
