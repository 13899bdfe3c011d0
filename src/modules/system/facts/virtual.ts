import { sh } from '../../../transport/script.ts';
import { type Collector, factsLibrary, type Survey } from './survey.ts';

const DMI = '/sys/devices/virtual/dmi/id';

/** Signs of running as a guest, the most telling first: a file, what it holds, and the technology. */
const GUEST_SIGNS: readonly (readonly [file: string, sign: RegExp, technology: string])[] = [
  ['/proc/1/cgroup', /\/docker(\/|-[0-9a-f]+\.scope)/, 'docker'],
  ['/proc/1/cgroup', /\/lxc\/|\/machine\.slice\/machine-lxc/, 'lxc'],
  ['/proc/1/cgroup', /\/system\.slice\/containerd\.service/, 'containerd'],
  [`${DMI}/sys_vendor`, /^oVirt$/, 'oVirt'],
  [`${DMI}/product_name`, /^(RHEV Hypervisor|RHEL)$/, 'RHEV'],
  [`${DMI}/product_name`, /^VMware/, 'VMware'],
  [`${DMI}/product_name`, /^OpenStack (Compute|Nova)$/, 'openstack'],
  [`${DMI}/product_name`, /^(KVM|KVM Server|Bochs|AHV|CloudStack KVM Hypervisor)$/, 'kvm'],
  [`${DMI}/bios_vendor`, /^Xen$/, 'xen'],
  [`${DMI}/bios_vendor`, /^innotek GmbH$/, 'virtualbox'],
  [`${DMI}/sys_vendor`, /^(QEMU|Amazon EC2|DigitalOcean|Google|Hetzner|Scaleway|Nutanix)$/, 'kvm'],
  [`${DMI}/sys_vendor`, /^KubeVirt$/, 'KubeVirt'],
  [`${DMI}/sys_vendor`, /^Microsoft Corporation$/, 'VirtualPC'],
  [`${DMI}/sys_vendor`, /^Parallels/, 'parallels'],
  [`${DMI}/sys_vendor`, /^OpenStack Foundation$/, 'openstack'],
  ['/proc/cpuinfo', /^model name.*(QEMU Virtual CPU|Common KVM processor)/m, 'kvm'],
];
const CONTAINER_FILES = { '/.dockerenv': 'docker', '/run/.containerenv': 'podman' };

function containersAround(survey: Survey): string[] {
  const declared = /(?:^|\0)container=([^\0]+)/.exec(survey.text('/proc/1/environ') ?? '')?.[1];
  const marked = Object.entries(CONTAINER_FILES).flatMap(([path, name]) => (survey.exists(path) ? [name] : []));
  const named = declared && (['lxc', 'podman'].includes(declared) ? declared : 'container');
  return [...marked, named ?? '', survey.text('/run/systemd/container') ?? ''].filter(Boolean);
}

export const virtual: Collector = {
  name: 'virtual',
  aliases: ['virtualization_type', 'virtualization_role', 'virtualization_tech_guest', 'virtualization_tech_host'],
  needs: {
    files: [
      ...GUEST_SIGNS.map(([file]) => file),
      '/proc/1/environ',
      '/run/systemd/container',
      '/proc/xen/capabilities',
    ],
    paths: [...Object.keys(CONTAINER_FILES), '/proc/xen', '/dev/kvm', '/sys/module/vboxdrv'],
  },
  collect(survey) {
    const containers = containersAround(survey);
    const signs = GUEST_SIGNS.filter(([file, sign]) => sign.test(survey.text(file) ?? ''));
    const guest = [...containers, ...signs.map(([, , technology]) => technology)];
    const host: string[] = [];
    if (survey.exists('/proc/xen')) (survey.text('/proc/xen/capabilities') ? host : guest).push('xen');
    if (survey.exists('/dev/kvm')) host.push('kvm');
    if (survey.exists('/sys/module/vboxdrv')) host.push('virtualbox');
    if (containers.length > 0) guest.push('container');
    return {
      virtualization_type: guest[0] ?? host[0] ?? 'NA',
      virtualization_role: (guest[0] && 'guest') ?? (host[0] && 'host') ?? 'NA',
      virtualization_tech_guest: [...new Set(guest)].sort(),
      virtualization_tech_host: host,
    };
  },
};

export const chroot: Collector = {
  name: 'chroot',
  aliases: ['is_chroot'],
  needs: {
    commands: {
      chroot: factsLibrary.call('dc_facts_chroot'),
      // Without /proc, only its inode tells whether / is the root of a file system: ext4's, XFS's or Btrfs's.
      innerRoot: sh`[ -e /proc/self ] || stat -c %i / | grep -vxE '2|128|256'`,
    },
  },
  collect: (survey) => ({ is_chroot: survey.output('chroot') + survey.output('innerRoot') !== '' }),
};
