import { createHash } from 'node:crypto';
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runWithInput } from '../lab/sandbox.ts';
import { architecture, toolsBin } from '../lab/tools.ts';
import { KUBERNETES_VERSION } from './requirements.ts';

export interface Release {
  url: string;
  /** A text that holds the SHA-256 of what `url` gives. */
  checksumsUrl: string;
  /** The program's path in the download, if that is a .tar.gz. */
  member?: string;
}

/** The same versions as conda-forge has, which the lab's cluster settings are made for. */
export function officialRelease(program: string): Release {
  if (program.startsWith('etcd')) {
    const base = 'https://github.com/etcd-io/etcd/releases/download/v3.4.16';
    const name = `etcd-v3.4.16-linux-${architecture}`;
    return { url: `${base}/${name}.tar.gz`, checksumsUrl: `${base}/SHA256SUMS`, member: `${name}/${program}` };
  }
  const withChecksum = (url: string, member?: string): Release => ({ url, checksumsUrl: `${url}.sha256`, member });
  if (program === 'helm') {
    return withChecksum(`https://get.helm.sh/helm-v4.2.0-linux-${architecture}.tar.gz`, `linux-${architecture}/helm`);
  }
  if (program === 'coredns') {
    const base = 'https://github.com/coredns/coredns/releases/download/v1.8.4';
    return withChecksum(`${base}/coredns_1.8.4_linux_${architecture}.tgz`, program);
  }
  return withChecksum(`https://dl.k8s.io/release/v${KUBERNETES_VERSION}/bin/linux/${architecture}/${program}`);
}

export async function installRelease(program: string, release: Release, folder = toolsBin): Promise<void> {
  const [content, checksums] = await Promise.all([download(release.url), download(release.checksumsUrl)]);
  if (!checksums.includes(createHash('sha256').update(content).digest('hex'))) {
    throw new Error(`${release.url} does not match its checksum`);
  }
  const binary = release.member ? await runWithInput(['tar', '-xzOf', '-', release.member], content).buffer() : content;
  const partial = join(folder, `.${program}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(partial, binary, { mode: 0o755 });
  renameSync(partial, join(folder, program));
}

async function download(url: string): Promise<Buffer> {
  const response = await fetch(url).catch((error: Error) => {
    throw new Error(`cannot download ${url}: ${error.cause ?? error.message}`);
  });
  if (!response.ok) throw new Error(`cannot download ${url}: status ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}
