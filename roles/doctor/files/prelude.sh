# Stands before every script that the doctor runs. Nothing here or in them may need disk space, as a here-document can.

# record KEY VALUE...: prints one line of JSON.
record() {
  awk 'function quoted(text,  out, at, letter) {
    for (at = 1; at <= length(text); at++) {
      letter = substr(text, at, 1)
      out = out (letter == "\n" ? "\\n" : letter < " " ? " " : letter == "\\" || letter == "\"" ? "\\" letter : letter)
    }
    return "\"" out "\""
  }
  BEGIN {
    for (i = 1; i < ARGC; i += 2) printf "%s%s: %s", (i == 1 ? "{" : ", "), quoted(ARGV[i]), quoted(ARGV[i + 1])
    print "}"
  }' "$@"
}

# problem SUBJECT SUMMARY EVIDENCE FIX [KEY VALUE]...
problem() {
  finding problem "$@"
}

unchecked() {
  finding unchecked "$@"
}

finding() (
  status=$1 subject=$2 summary=$3 evidence=$4 fix=$5
  shift 5
  record status "$status" subject "$subject" summary "$summary" evidence "$evidence" fix "$fix" "$@"
)

# skip WHY: ends a check of something that the host does not have.
skip() {
  record status skipped summary "$1"
  exit 0
}

has() {
  command -v "$1" >/dev/null 2>&1
}

# Whether deployctl.cluster.site has joined this host, so that the other playbooks take it.
is_joined() {
  [ -e /var/lib/cluster-bootstrap/joined ]
}

# The kernel keeps 15 characters of a program's name.
pids_of() {
  grep -lsx "$(printf %.15s "$1")" /proc/[0-9]*/comm | cut -d / -f 3
}

# manifest_flag COMPONENT FLAG
manifest_flag() {
  sed -n "s/^ *- --$2=//p" "$MANIFEST_DIR/$1.yaml" 2>/dev/null | head -n 1
}
