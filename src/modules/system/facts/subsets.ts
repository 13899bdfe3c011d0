import { ModuleFailure } from '../../contract.ts';
import { distribution, lsb, packageManager } from './distribution.ts';
import { hardware } from './hardware.ts';
import { localFacts } from './local.ts';
import { network } from './network.ts';
import { facter, ohai } from './other-tools.ts';
import {
  commandLine,
  dateTime,
  loadAverage,
  platform,
  resolver,
  serviceManager,
  storageNames,
  systemd,
} from './platform.ts';
import { python } from './python.ts';
import { apparmor, capabilities, environment, fips, hostKeys, selinux, user } from './security.ts';
import type { Collector } from './survey.ts';
import { chroot, virtual } from './virtual.ts';

const namesOf = (collector: Collector): string[] => [collector.name, ...(collector.aliases ?? [])];

/** The collectors that `gather_subset` asks for. A subset named outright wins over any `!`. */
export function selectCollectors(subsets: readonly string[], factPath: string): Collector[] {
  const minimal = [
    ...[platform, distribution, lsb, packageManager, serviceManager, python, dateTime, commandLine, resolver],
    ...[user, environment, selinux, apparmor, fips, capabilities, hostKeys, localFacts(factPath)],
  ];
  const further = [hardware, network, virtual, chroot, loadAverage, systemd, ...storageNames, facter, ohai];
  const all = [...minimal, ...further];
  const named = (name: string): Collector[] => all.filter((collector) => namesOf(collector).includes(name));

  for (const subset of subsets) {
    if (/^(!|all$|min$)/.test(subset) || named(subset).length > 0) continue;
    const allowed = ['all', 'min', ...all.flatMap(namesOf)].sort().join(', ');
    throw new ModuleFailure(`Bad subset '${subset}'. gather_subset options allowed: ${allowed}`);
  }
  const excluded = subsets.flatMap((subset) => {
    if (subset === '!all') return further;
    if (subset === '!min') return minimal;
    return subset.startsWith('!') ? named(subset.slice(1)) : [];
  });
  const implied = (subsets.includes('all') ? all : minimal).filter((collector) => !excluded.includes(collector));
  const chosen = [...implied, ...subsets.flatMap(named)];
  const required = chosen.flatMap((collector) => collector.requires ?? []).flatMap(named);
  return all.filter((collector) => chosen.includes(collector) || required.includes(collector));
}
