import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

const ROOT = '/sys/fs/cgroup';
const KUBELET_CONTROLLERS = ['cpu', 'cpuset', 'io', 'memory', 'pids'];
/** A cgroup's default share is that of one process, which would starve a whole cluster on a busy machine. */
const CPU_SHARE = { 'cpu.shares': '8192', 'cpu.weight': '800' };

export function cgroupVersion(): 1 | 2 {
  return existsSync(join(ROOT, 'cgroup.controllers')) ? 2 : 1;
}

/** Makes a host's cgroup in each hierarchy. The lab's are listed in its folder first, for the keeper to remove. */
export function createHostCgroups(labFolder: string, hostName: string): string[] {
  const list = join(labFolder, 'cgroups');
  if (!existsSync(list)) {
    const labCgroups = parentCgroups().map((parent) => join(parent, basename(labFolder)));
    writeFileSync(list, `${labCgroups.join('\n')}\n`);
    labCgroups.forEach(createLabCgroup);
  }
  const labCgroups = readFileSync(list, 'utf8').trim().split('\n');
  return labCgroups.map((labCgroup) => createCgroup(join(labCgroup, hostName)));
}

/** Below the caller's own where possible, so that its limits hold; in v2 a cgroup with processes cannot delegate. */
function parentCgroups(): string[] {
  if (cgroupVersion() === 2) return [ROOT];
  const memberships = readFileSync('/proc/self/cgroup', 'utf8').matchAll(/^\d+:(?:name=)?(.*?):(.*)$/gm);
  return [...memberships].flatMap(([, controllers, path = '/']) => {
    const hierarchy = join(ROOT, controllers || 'unified');
    // A container may have only its own part of the hierarchy mounted.
    return [join(hierarchy, path), hierarchy].filter((folder) => existsSync(folder)).slice(0, 1);
  });
}

function createLabCgroup(cgroup: string): void {
  createCgroup(cgroup);
  for (const [file, share] of Object.entries(CPU_SHARE)) {
    if (existsSync(join(cgroup, file))) writeFileSync(join(cgroup, file), share);
  }
}

function createCgroup(cgroup: string): string {
  const parent = dirname(cgroup);
  if (cgroupVersion() === 2) {
    const available = readFileSync(join(parent, 'cgroup.controllers'), 'utf8').split(/\s+/);
    for (const controller of KUBELET_CONTROLLERS.filter((name) => available.includes(name))) {
      writeFileSync(join(parent, 'cgroup.subtree_control'), `+${controller}`);
    }
  }
  mkdirSync(cgroup, { recursive: true });
  if (cgroup.startsWith(`${ROOT}/cpuset/`)) {
    // A v1 cpuset starts empty and takes no process until it is filled.
    for (const file of ['cpuset.cpus', 'cpuset.mems'])
      writeFileSync(join(cgroup, file), readFileSync(join(parent, file)));
  }
  return cgroup;
}
