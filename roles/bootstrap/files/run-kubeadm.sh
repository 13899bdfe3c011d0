#!/bin/sh
# Runs `kubeadm init` or `kubeadm join`, and leaves a record by which the next run knows how far this one came.
set -eu
action=$1 settings=$2
cd "$BOOTSTRAP_FOLDER"
exec 9>lock
flock 9

[ ! -e joined ] || exit 0
if [ -e attempt ]; then
  echo 'An earlier attempt did not finish. Play the playbook from its start, which clears that attempt away.' >&2
  exit 1
fi

if [ "$action" = init ]; then
  set -- init --config kubeadm.yml --skip-token-print
else
  set -- join --config /run/cluster-bootstrap-join.yml
  trap 'rm -f /run/cluster-bootstrap-*.yml' EXIT
fi

echo "$settings" >attempt
if ! kubeadm "$@" </dev/null >kubeadm.log 2>&1; then
  tail -n 30 kubeadm.log | sed 's/\([a-z0-9]\{6\}\)\.[a-z0-9]\{16\}/\1.********/g' >&2
  echo "The whole log is $BOOTSTRAP_FOLDER/kubeadm.log. The next run clears this attempt away and tries again." >&2
  exit 1
fi

# `deployctl doctor` compares kubeadm's manifests with these, and `deployctl repair` puts them back.
copies=manifests/$(kubeadm version --output short)
mkdir -p "$copies"
for name in etcd kube-apiserver kube-controller-manager kube-scheduler; do
  [ ! -e /etc/kubernetes/manifests/$name.yaml ] || cp /etc/kubernetes/manifests/$name.yaml "$copies/"
done
mv attempt joined
