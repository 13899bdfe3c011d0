# shellcheck shell=sh
# Prints each ADDRESS:PORT to which no connection can be made, with curl's words for it.
has curl || {
  echo 'The host has no curl.' >&2
  exit 1
}

# 7 is a refusal and 28 silence. A certificate that curl does not trust shows that the port is open.
connects() {
  said=$(curl --silent --show-error --noproxy '*' --max-time 4 --output /dev/null "https://$1/" 2>&1)
  case $? in 7 | 28) return 1 ;; esac
}

count=0
for target; do
  { connects "$target" || connects "$target" || echo "$target $(echo "$said" | head -n 1)"; } &
  [ $((count = count + 1)) -lt 100 ] || { wait && count=0; }
done
wait
