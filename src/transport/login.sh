# shellcheck shell=sh
# Tells whether a kept shell is still what a new login would give. Runs in that shell itself, where it keeps the
# variables dc_login_* and descriptor 9.

# COMMAND...: calls it with the files that sshd and PAM read once for a connection, and those read for each shell.
dc_login_with_files() {
  "$@" /etc/environment /etc/default/locale /etc/locale.conf /etc/login.defs /etc/nsswitch.conf \
    /etc/security/pam_env.conf /etc/security/pam_env.conf.d /etc/security/pam_env.conf.d/* /etc/security/group.conf \
    /etc/security/limits.conf /etc/security/limits.d /etc/security/limits.d/* \
    /etc/pam.d/sshd /etc/pam.d/common-session* /etc/pam.d/*-auth /etc/pam.d/postlogin \
    /etc/pam.d/su* /etc/pam.d/doas /etc/sudoers /etc/sudoers-rs /etc/sudoers.d/* /etc/doas.conf /etc/doas.d/* \
    /etc/profile /etc/profile.d/* /etc/bash.bashrc /etc/bashrc /etc/zshenv /etc/zsh/zshenv /etc/csh.cshrc /etc/ssh/sshrc \
    ~/.profile ~/.bash_profile ~/.bash_login ~/.bashrc ~/.bashrc.d/* ~/.zshenv ~/.zprofile ~/.cshrc ~/.tcshrc \
    ~/.config/fish/config.fish ~/.pam_environment ~/.ssh/environment ~/.ssh/rc
}

# Makes descriptor 9 a file whose time is now, with no process and no disk: an entry of /proc has the time at which it
# was first looked up, and is forgotten when a look-up fails.
dc_login_stamp() {
  [ -d /proc/self/fdinfo ] && [ ! -e /proc/self/fdinfo/8 ] && command exec 8</dev/null 9</proc/self/fdinfo/8 8<&-
}

# FILE...: lists those that exist and their folders, whose times show that a file came, went or was renamed.
dc_login_watch() {
  dc_login_watched=' '
  for dc_login_file; do
    [ ! -e "$dc_login_file" ] || dc_login_watch_one "$dc_login_file"
    [ ! -e "${dc_login_file%/*}" ] || dc_login_watch_one "${dc_login_file%/*}"
  done
}

# PATH: a name that the list cannot hold is replaced by the stamp, which is never older than itself.
dc_login_watch_one() {
  case $1 in *[!A-Za-z0-9/._@+-]*) set -- /proc/self/fd/9 ;; esac
  case $dc_login_watched in *" $1 "*) ;; *) dc_login_watched="$dc_login_watched$1 " ;; esac
}

# PROGRAM ARGUMENT...: replaces a subshell.
dc_login_exec() {
  PATH=$PATH:/usr/bin:/bin LC_ALL=C TZ=UTC0 exec "$@"
}

# LOGIN USER: sets dc_login_accounts to their lines of /etc/passwd and /etc/group, without a group's other members.
dc_login_read_accounts() {
  dc_login_accounts=
  dc_login_rest=$(dc_login_exec grep -wF -e "$1" -e "$2" /etc/passwd /etc/group)$dc_login_newline
  while [ -n "$dc_login_rest" ]; do
    dc_login_line=${dc_login_rest%%"$dc_login_newline"*} dc_login_rest=${dc_login_rest#*"$dc_login_newline"}
    case $dc_login_line in /etc/group:*)
      dc_login_members=,${dc_login_line##*:}, dc_login_line=${dc_login_line%:*}:
      for dc_login_name; do
        case $dc_login_members in *,"$dc_login_name",*) dc_login_line=$dc_login_line$dc_login_name, ;; esac
      done
      ;;
    esac
    dc_login_accounts=$dc_login_accounts$dc_login_line$dc_login_newline
  done
}

# LOGIN USER: sets dc_login_now. Of the accounts only these two count, so that adding another costs no new shell.
dc_login_read() {
  dc_login_stamp
  dc_login_with_files dc_login_watch /etc/passwd /etc/group
  dc_login_before=$dc_login_files
  dc_login_files=$(dc_login_with_files dc_login_exec stat -L -c '%n %i %s %z' /etc/passwd /etc/group)
  [ -z "$dc_login_files" ] || [ "$dc_login_files" != "$dc_login_before" ] || return 0
  dc_login_read_accounts "$@"
  dc_login_rest=${dc_login_files#/etc/passwd *"$dc_login_newline"}
  dc_login_now=$dc_login_accounts${dc_login_rest#/etc/group *"$dc_login_newline"}
}

# Sets dc_login_place: whether the working folder still has its name, and whether there is a home to start in.
# shellcheck disable=SC3013 # dash, bash and BusyBox have -ef, and so has POSIX since 2024.
dc_login_locate() {
  dc_login_place=
  if [ /proc/self/cwd -ef "$PWD" ] || [ . -ef "$PWD" ]; then dc_login_place=named; fi
  [ ! -d "$HOME" ] || dc_login_place="$dc_login_place home"
}

# LOGIN USER: remembers and prints what the shell started with.
dc_login_start() {
  dc_login_files='' dc_login_newline='
'
  dc_login_read "$@"
  dc_login_locate
  dc_login_first=$dc_login_now dc_login_first_place=$dc_login_place
  printf '\n%s\n' "$dc_login_now"
}

# Uses built-ins only.
# shellcheck disable=SC3013 # As for -ef.
dc_login_untouched() {
  for dc_login_file in $dc_login_watched; do
    [ "$dc_login_file" -ot /proc/self/fd/9 ] || return
  done
}

# DEPTH LOGIN USER: fails if the shell is out of date. A `quick` check reads on only if a modification time is new.
dc_login_is_current() {
  dc_login_locate
  [ "$dc_login_place" = "$dc_login_first_place" ] || return
  [ "$1" = quick ] && [ "$dc_login_now" = "$dc_login_first" ] && dc_login_untouched && return
  dc_login_read "$2" "$3"
  [ "$dc_login_now" = "$dc_login_first" ]
}
