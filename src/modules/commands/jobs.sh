# shellcheck shell=sh
# A job is a folder on the host, private to its user, and a supervisor that outlives the connection.

# FOLDER LIMIT DESCRIPTION SCRIPT SUPERVISOR [CODE]: starts SCRIPT, with the request's input as its own.
# The folder CODE is copied to FOLDER/code first.
dc_job_start() {
  (
    umask 077
    mkdir -p "$1" && cat >"$1/stdin" && { [ -z "$6" ] || cp -Rp "$6" "$1/code"; } && date +%s >"$1/started" &&
      printf %s "$4" >"$1/script" && printf %s "$3" >"$1/job"
  ) || return
  "$(command -v setsid || echo nohup)" /bin/sh -c "$5" job "$1" "$2" </dev/null >/dev/null 2>&1 &
}

# FOLDER DESCRIPTION: for a job whose work the controller does.
dc_job_begin_carried() {
  umask 077
  mkdir -p "$1" && date +%s >"$1/started" && printf %s "$2" >"$1/job"
}

# FOLDER: takes the result as input. A job that has been cleaned up stays so.
dc_job_end_carried() {
  umask 077
  [ -d "$1" ] || return 0
  cat >"$1/stdout" && : >"$1/stderr" && echo "0 $(date +%s)" >"$1/ended"
}

# FOLDER LIMIT. The script gets a process group of its own, which is killed at the limit.
dc_job_supervise() {
  sleep "$2" &
  _timer=$!
  {
    $(command -v setsid) /bin/sh "$1/script" <"$1/stdin" >"$1/stdout" 2>"$1/stderr" &
    echo $! >"$1/pid"
    wait $!
    _status=$?
    rm -rf "$1/script" "$1/stdin" "$1/code"
    echo "$_status $(date +%s)" >"$1/ended"
    kill $_timer
  } &
  if wait $_timer; then
    : >"$1/late"
    read -r _pid <"$1/pid"
    kill -9 "-$_pid" || kill -9 "$_pid"
  fi
}

# FOLDER END: prints as much as the job has come to, for jobs.ts to read.
dc_job_read() {
  # A job that Ansible started is one file.
  if [ -f "$1" ]; then
    printf %s "$2"
    dc_job_show "$2" "$1"
    return
  fi
  cd -- "$1" && [ -f job ] || return 0
  dc_job_show "$2" job started
  [ -s ended ] || return 0
  dc_job_show "$2" ended stdout stderr
  [ ! -e late ] || printf %s "$2"
}

dc_job_show() {
  _end=$1
  shift
  for _name; do
    cat "$_name"
    printf %s "$_end"
  done
}
