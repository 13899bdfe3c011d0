import type { Observer } from '../../../host/contract.ts';
import { planWrite } from '../../../host/files/write.ts';
import { PLAIN_FETCH } from '../../../http/contract.ts';
import type { Change } from '../../changes/executors.ts';
import { ModuleFailure } from '../../contract.ts';
import { fetchSmallFile } from '../../network/http/download.ts';
import { ask } from '../../system/programs.ts';
import { packagesLibrary } from '../library.ts';

export interface PersonalArchive {
  readonly source: string;
  readonly fileName: string;
  /** Asks Launchpad for the signing key. */
  planKey(): Promise<Change | undefined>;
}

/** A Launchpad PPA as an ordinary source. Launchpad is asked for the signing key only when the source is added. */
export async function planPersonalArchive(
  host: Observer,
  args: { repo: string; codename?: string; validate_certs: boolean },
): Promise<PersonalArchive> {
  const [, owner, name = 'ppa'] = /^ppa:([\w.+-]+)(?:\/([\w.+-]+))?$/.exec(args.repo) ?? [];
  if (!owner) throw new ModuleFailure(`Invalid repository string: ${args.repo}`);
  const codename = args.codename ?? (await ask(host, packagesLibrary.call('dc_apt_codename'))).stdout;
  const fileName = `ppa_${owner}_${name}_${codename}`.replace(/\W/g, '_');
  const planKey = async (): Promise<Change | undefined> => {
    const address = `https://api.launchpad.net/devel/~${owner}/+archive/ubuntu/${name}?ws.op=getSigningKeyData`;
    const reply = await fetchSmallFile(host, address, { ...PLAIN_FETCH, validate_certs: args.validate_certs });
    const key = /-----BEGIN PGP PUBLIC KEY BLOCK-----.*-----END PGP PUBLIC KEY BLOCK-----/s.exec(reply.toString())?.[0];
    if (!key) throw new ModuleFailure(`Launchpad has no signing key for ${args.repo}.`);
    const file = await host.observe(`/etc/apt/trusted.gpg.d/${fileName}.asc`, { sha1: true });
    return planWrite(host, file, Buffer.from(`${key.replaceAll('\\n', '\n')}\n`), { attributes: { mode: 0o644 } });
  };
  return {
    source: `deb https://ppa.launchpadcontent.net/${owner}/${name}/ubuntu ${codename} main`,
    fileName,
    planKey,
  };
}
