import manifest from '../../../package.json' with { type: 'json' };
import { isFollowed, REFERENCE_VERSION } from '../../engine/ansible-version.ts';
import { packageRoot } from '../../package-root.ts';
import { readSettings } from '../../playbook/settings.ts';
import { findAnsible } from '../../python/installation.ts';
import { repr } from '../../values/python.ts';

/** The installed ansible-core, if deployctl has its rules. A shim then plays as that one would. */
export async function followedVersion(): Promise<string | undefined> {
  const version = /^\d+\.\d+\.\d+/.exec((await findAnsible())?.version ?? '')?.[0];
  return version && isFollowed(version) ? version : undefined;
}

/** It names the installed ansible-core, since Molecule and ansible-lint refuse another than the one that they import. */
export async function printVersion(name: string): Promise<undefined> {
  const [settings, ansible] = [readSettings(), await findAnsible()];
  const facts = {
    'config file': settings.file ?? 'None',
    'configured module search path': repr([...settings.library]),
    'ansible python module location': ansible?.packageFolder ?? 'None',
    'ansible collection location': settings.collectionsPath.join(':'),
    'deployctl version': `${manifest.version} (${packageRoot})`,
  };
  const lines = Object.entries(facts).map(([label, value]) => `  ${label} = ${value}\n`);
  process.stdout.write(`${name} [core ${ansible?.version ?? REFERENCE_VERSION}]\n${lines.join('')}`);
}
