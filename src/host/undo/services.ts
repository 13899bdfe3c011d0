import { sh } from '../../transport/script.ts';
import type { Observer } from '../contract.ts';

const PROPERTIES = 'Id,FragmentPath,DropInPaths,ExecStart,ExecStartPre,EnvironmentFiles';
/** Folders that a service reads although they are not named after it. */
const READ_BY: Readonly<Record<string, string>> = {
  '/etc/kubernetes/manifests/': 'kubelet',
  '/etc/ssh/sshd_config': 'sshd',
};

/** `getty` of `getty@tty1.service`, and `nginx` of `nginx.conf`. */
export function serviceName(name: string): string {
  return name.replace(/(?<=.)(@.*|\.\w+(\.d)?)$/, '');
}

/** The running services whose unit names one of the paths or its folder, or after which one is named. It needs systemd. */
export async function servicesReading(host: Observer, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const running = sh`systemctl list-units --type=service --state=running --plain --no-legend | cut -d ' ' -f 1`;
  const { stdout } = await host.query(sh`${running} | xargs -r systemctl show -p ${PROPERTIES} --`);
  const known = Object.entries(READ_BY).filter(([start]) => paths.some((path) => path.startsWith(start)));
  const names = new Set([
    ...paths.flatMap((path) => path.split('/').map(serviceName)),
    ...known.map(([, service]) => service),
  ]);
  const named = new Set(paths.flatMap((path) => [path, path.replace(/\/[^/]*$/, '')]));
  return stdout
    .toString()
    .split('\n\n')
    .flatMap((unit) => {
      const id = /^Id=(.+)\.service$/m.exec(unit)?.[1];
      const reads =
        id &&
        (names.has(serviceName(`${id}.service`)) ||
          unit.split(/[\s=;]/).some((word) => word !== '' && named.has(word)));
      return reads ? [id] : [];
    });
}
