// Finds the real programs on PATH and asks them, inside a lab host, for their versions.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { copyInto } from '../lab/images.ts';
import { Lab } from '../lab/lab.ts';
import { toolsBin } from '../lab/tools.ts';

interface Wanted {
  /** The argument that makes it print its version. The provisioner has none. */
  ask?: string;
  /** How the version must begin. */
  series?: string;
}

const WANTED = {
  'kube-vip': { ask: 'version' },
  'local-volume-provisioner': {},
  etcd: { ask: '--version', series: '3.6' },
  etcdctl: { ask: 'version', series: '3.6' },
  etcdutl: { ask: 'version', series: '3.6' },
  containerd: { ask: '--version', series: '2' },
  'containerd-shim-runc-v2': { ask: '-v', series: '2' },
  ctr: { ask: '--version', series: '2' },
} satisfies Record<string, Wanted>;

export type Programs = Record<keyof typeof WANTED, { path: string; version: string }>;

/** Set-up keeps an older etcd for the other tests, and puts it first on their PATH. */
function onPath(name: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => folder !== toolsBin);
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

async function versionOf(lab: Lab, path: string, name: string, ask: string): Promise<string> {
  copyInto(lab.shareFolder, [path]);
  const { stdout } = await lab.host('h1').tryRun(`/share/${name} ${ask}`);
  return stdout.match(/(?<=\sv?)\d+\.\d+\.\d+/)?.[0] ?? '';
}

export async function findPrograms(): Promise<{ programs: Programs; lacking: string[] }> {
  const lab = await Lab.start({ hosts: 1 });
  const [found, lacking]: [Record<string, unknown>, string[]] = [{}, []];
  for (const [name, { ask, series }] of Object.entries<Wanted>(WANTED)) {
    const path = onPath(name);
    const version = path && ask ? await versionOf(lab, path, name, ask) : '';
    const wanted = series ? `${name} ${series}` : name;
    if (!path) lacking.push(wanted);
    else if (ask && !version) lacking.push(`${wanted} (${path} names no version)`);
    else if (series && !version.startsWith(`${series}.`)) lacking.push(`${wanted} (${path} is ${version})`);
    else found[name] = { path, version };
  }
  await lab.stop();
  return { programs: found as Programs, lacking };
}
