// What the lab and the tests need beyond Node.

export const KUBERNETES_VERSION = '1.34.3';
/** What the cluster tests upgrade from. */
export const PREVIOUS_KUBERNETES_VERSION = '1.33.4';
export const ANSIBLE_VERSION = '13.4.0';

/** Debian package to a file it provides. A file that is there from another package will do. */
export type DebianPackages = Record<string, string>;

export interface Requirements {
  debian: DebianPackages;
  kubernetes: string[];
  /** Take no Kubernetes program of another version from PATH. */
  exactVersion?: boolean;
  /** Install the Kubernetes that the tests upgrade from, too. */
  previousKubernetes?: boolean;
  /** Make the root file system for hosts of Debian 13. */
  debian13?: boolean;
}

export const LAB: Requirements = {
  debian: {
    iproute2: '/usr/bin/ip',
    'openssh-client': '/usr/bin/ssh',
    'openssh-server': '/usr/sbin/sshd',
    openssl: '/usr/bin/openssl',
    procps: '/usr/sbin/sysctl',
    sudo: '/usr/bin/sudo',
  },
  kubernetes: ['etcd', 'kube-apiserver', 'kubectl'],
};

const HOST_KINDS: DebianPackages = {
  ...LAB.debian,
  busybox: '/usr/bin/busybox',
  curl: '/usr/bin/curl',
  dbus: '/usr/bin/dbus-daemon',
  'iputils-ping': '/usr/bin/ping',
  kmod: '/usr/bin/kmod',
  systemd: '/lib/systemd/systemd',
};

export const HOSTS: Requirements = { debian: { ...HOST_KINDS, opendoas: '/usr/bin/doas' }, kubernetes: [] };

const NODE: DebianPackages = {
  containerd: '/usr/bin/containerd',
  iptables: '/usr/sbin/iptables',
  keepalived: '/usr/sbin/keepalived',
  nftables: '/usr/sbin/nft',
};

export const TESTS: Requirements = {
  debian13: true,
  debian: {
    ...HOST_KINDS,
    ...NODE,
    acl: '/usr/bin/setfacl',
    'createrepo-c': '/usr/bin/createrepo_c',
    dnf: '/usr/bin/dnf',
    firewalld: '/usr/sbin/firewalld',
    fish: '/usr/bin/fish',
    git: '/usr/bin/git',
    gnupg: '/usr/bin/gpg',
    'libcap2-bin': '/usr/sbin/setcap',
    'netcat-openbsd': '/usr/bin/nc.openbsd',
    opendoas: '/usr/bin/doas',
    passwd: '/usr/sbin/useradd',
    patch: '/usr/bin/patch',
    'python3-apt': '/usr/lib/python3/dist-packages/apt',
    'python3-cryptography': '/usr/lib/python3/dist-packages/cryptography',
    'python3-debian': '/usr/lib/python3/dist-packages/debian',
    'python3-jsonpatch': '/usr/lib/python3/dist-packages/jsonpatch.py',
    'python3-kubernetes': '/usr/lib/python3/dist-packages/kubernetes',
    rpm: '/usr/bin/rpmbuild',
    rsync: '/usr/bin/rsync',
    tcsh: '/usr/bin/tcsh',
    ufw: '/usr/sbin/ufw',
    unzip: '/usr/bin/unzip',
    zip: '/usr/bin/zip',
    zsh: '/usr/bin/zsh',
    zypper: '/usr/bin/zypper',
  },
  kubernetes: [...LAB.kubernetes, 'helm'],
};

export const CLUSTER: Requirements = {
  exactVersion: true,
  debian: {
    ...HOST_KINDS,
    ...NODE,
    'containernetworking-plugins': '/usr/lib/cni/bridge',
    runc: '/usr/sbin/runc',
  },
  kubernetes: [
    ...LAB.kubernetes,
    ...['coredns', 'etcdctl', 'kube-controller-manager', 'kube-proxy', 'kube-scheduler', 'kubeadm', 'kubelet'],
  ],
};

/** What `npm run test:tools` runs on a lab host. */
export const CONTAINER_ENGINE_PACKAGES: string[] = ['crun', 'docker.io', 'podman'];

/** What hosts of Debian 13 have. */
export const DEBIAN_13_PACKAGES: string[] = [
  ...['acl', 'busybox', 'bzip2', 'ca-certificates', 'createrepo-c', 'curl', 'dbus'],
  ...['dnf', 'fish', 'git', 'gnupg', 'iproute2', 'iptables', 'iputils-ping'],
  ...['kmod', 'libpam-systemd', 'netbase', 'netcat-openbsd', 'nftables', 'opendoas', 'openssh-client'],
  ...['openssh-server', 'openssl', 'passwd', 'patch', 'procps', 'python3-apt', 'python3-debian'],
  ...['rpm', 'rsync', 'rust-coreutils', 'sudo', 'sudo-rs', 'systemd', 'systemd-sysv'],
  ...['tcsh', 'unzip', 'xz-utils', 'zip', 'zsh', 'zypper'],
];

export const LINTERS: { debian: DebianPackages; pypi: string[] } = {
  debian: { 'python3-venv': '/usr/share/doc/python3-venv', shellcheck: '/usr/bin/shellcheck' },
  // ansible-lint resolves modules in the collections of `ansible`, whose 12 is the last for Debian 12's Python.
  pypi: ['ansible==12.3.0', 'ansible-lint==26.11.0', 'mypy==2.5.0', 'ruff==0.17.8'],
};

/** What `npm run test:tools` plays through the shims. This ansible-core is the last for Debian 12's Python. */
export const TOOLS: { debian: DebianPackages; pypi: string[] } = {
  debian: { 'python3-venv': '/usr/share/doc/python3-venv' },
  pypi: [
    ...['ansible-compat==26.11.0', 'ansible-core==2.19.15', 'ansible-runner==2.4.3'],
    ...['ara[server]==1.8.0', 'django==5.2.20', 'molecule==26.11.0'],
  ],
};

export const BENCH: Requirements = {
  debian: {
    ...LAB.debian,
    ...TOOLS.debian,
    'python3-cryptography': '/usr/lib/python3/dist-packages/cryptography',
    rsync: '/usr/bin/rsync',
    time: '/usr/bin/time',
  },
  kubernetes: [],
};

/** The benchmark's peers, from PyPI. */
export const PEER_VERSIONS = { mitogen: '0.3.54', pyinfra: '3.10.0', 'ansible-core-rs': '0.16.0' } as const;

export const CLUSTER_TESTS: Requirements = { ...CLUSTER, previousKubernetes: true };
