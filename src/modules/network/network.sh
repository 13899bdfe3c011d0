# shellcheck shell=sh
# What the network modules ask of a host.

# [netrc]: prints the four proxy variables and the path of curl, each ended by a NUL, and then the user's .netrc.
dc_http_settings() {
  printf '%s\0' "${http_proxy-$HTTP_PROXY}" "${https_proxy-$HTTPS_PROXY}" "${ftp_proxy-$FTP_PROXY}" \
    "${no_proxy-$NO_PROXY}" "$(command -v curl)"
  [ "$#" = 0 ] || cat -- "${NETRC:-$HOME/.netrc}" 2>/dev/null || :
}

# Prints the certificate authorities that the host trusts.
dc_http_authorities() {
  for _bundle in "$SSL_CERT_FILE" /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt \
    /etc/ssl/ca-bundle.pem /etc/ssl/cert.pem; do
    if [ -f "$_bundle" ]; then
      cat -- "$_bundle"
      return
    fi
  done
}

# FILE OPTION...: fetches into the file and prints the headers. The options that may be secret come on standard input.
dc_http_curl() {
  # curl leaves the file alone when there is no body.
  : > "$1" || return
  exec curl -q --config - --silent --show-error --globoff --path-as-is --dump-header - --output "$@"
}

# FILE: undoes gzip content encoding.
dc_http_gunzip() {
  gzip -dc < "$1" > "$1.plain" && mv -f -- "$1.plain" "$1"
}

# PATH BYTES: prints the end of a file. The status is 77 if the user may not read it, or may not look for it.
dc_wait_for_tail() {
  tail -c "$2" < "$1" && return
  _nearest=$1
  until [ -e "$_nearest" ] || [ "$_nearest" = . ]; do _nearest=$(dirname -- "$_nearest") || return; done
  if [ "$_nearest" = "$1" ]; then
    [ -r "$1" ] || return 77
  elif [ -d "$_nearest" ]; then
    [ -x "$_nearest" ] || return 77
  fi
  return 1
}
