import { planWrite } from '../../../host/changes/write.ts';
import type { Change, Host } from '../../../host/contract.ts';
import { ModuleFailure } from '../../contract.ts';
import { PLAIN_FETCH } from '../../network/http/contract.ts';
import { fetchSmallFile } from '../../network/http/download.ts';
import { querySections } from '../../system/sections.ts';

export interface PersonalArchive {
  readonly source: string;
  readonly fileName: string;
  readonly keyImport: Change;
}

/** A Launchpad PPA as an ordinary source. Launchpad is asked for the signing key only when the source is added. */
export async function planPersonalArchive(
  host: Host,
  args: { repo: string; codename?: string; validate_certs: boolean },
): Promise<PersonalArchive> {
  const [, owner, name = 'ppa'] = /^ppa:([\w.+-]+)(?:\/([\w.+-]+))?$/.exec(args.repo) ?? [];
  if (!owner) throw new ModuleFailure(`Invalid repository string: ${args.repo}`);
  const codename =
    args.codename ??
    (await querySections(host, { own: '. /etc/os-release; printf %s "${UBUNTU_CODENAME:-$VERSION_CODENAME}"' })).own;
  const fileName = `ppa_${owner}_${name}_${codename}`.replace(/\W/g, '_');
  const keyImport: Change = {
    kind: 'file',
    summary: `trust the signing key of ${args.repo}`,
    async apply(writer) {
      const address = `https://api.launchpad.net/devel/~${owner}/+archive/ubuntu/${name}?ws.op=getSigningKeyData`;
      const reply = await fetchSmallFile(writer, address, { ...PLAIN_FETCH, validate_certs: args.validate_certs });
      const key = /-----BEGIN PGP PUBLIC KEY BLOCK-----.*-----END PGP PUBLIC KEY BLOCK-----/s.exec(
        reply.toString(),
      )?.[0];
      if (!key) throw new ModuleFailure(`Launchpad has no signing key for ${args.repo}.`);
      const file = await writer.observe(`/etc/apt/trusted.gpg.d/${fileName}.asc`, { sha1: true });
      const armoured = Buffer.from(`${key.replaceAll('\\n', '\n')}\n`);
      await (await planWrite(writer, file, armoured, { attributes: { mode: 0o644 } }))?.apply(writer);
    },
  };
  return {
    source: `deb https://ppa.launchpadcontent.net/${owner}/${name}/ubuntu ${codename} main`,
    fileName,
    keyImport,
  };
}
