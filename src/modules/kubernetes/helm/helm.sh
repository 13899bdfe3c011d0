# shellcheck shell=sh
# How the helm modules start helm.

# CONTENT COMMAND...: runs the command with a kubeconfig that lies in a private file for just that long.
dc_helm_with_kubeconfig() {
  KUBECONFIG=$(mktemp) || return
  export KUBECONFIG
  trap 'rm -f "$KUBECONFIG"' EXIT
  dc_exit_on_signal
  printf %s "$1" > "$KUBECONFIG" || return
  shift
  ("$@")
}

# FOLDER PROGRAM ARGUMENT...: even to look at a chart or a cluster, helm fills its caches. They go to the folder here.
dc_helm_read() {
  export KUBECACHEDIR="$1/kube" HELM_CONTENT_CACHE="$1/content"
  shift
  exec "$@"
}

# FOLDER PROGRAM ARGUMENT...: the same for a call that loads a chart, and so needs the repositories' indexes.
dc_helm_read_chart() {
  if [ ! -d "$1/repository" ]; then
    _cache=$("$2" env HELM_REPOSITORY_CACHE < /dev/null) && mkdir "$1/repository" || return
    case $_cache in /*) ;; *) _cache=$PWD/$_cache ;; esac
    for _index in "$_cache"/*-index.yaml; do
      [ ! -e "$_index" ] || ln -s "$_index" "$1/repository/" || return
    done
  fi
  export HELM_REPOSITORY_CACHE="$1/repository"
  dc_helm_read "$@"
}
