#!/bin/sh
# Prints containerd's images, if kubeadm has run on this host and containerd answers.
PATH=$PATH:/usr/local/bin
[ ! -e /var/lib/kubelet/config.yaml ] || ctr --namespace k8s.io images list --quiet || true
