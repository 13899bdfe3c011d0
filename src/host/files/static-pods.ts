import { posix } from 'node:path';
import { messageOf, UserError } from '../../errors.ts';
import { parseYamlDocuments } from '../../formats/yaml-load.ts';
import { sh } from '../../transport/script.ts';
import type { Observer, PathState } from '../contract.ts';
import { bytesOf, type Content, sizeOf } from './content.ts';

/** Where kubeadm, Kubespray, k3s and RKE2 keep static pods. */
const USUAL_FOLDER = /\/(kubernetes\/manifests|agent\/pod-manifests|kubelet\.d)$/;
const KUBELET_CONFIGURATIONS = ['/var/lib/kubelet/config.yaml', '/etc/kubernetes/kubelet-config.yaml'];
const LOOKS_LIKE_POD = /\bkind"?:\s*["']?Pod/;
/** kubelet reads no larger manifest. */
const MAX_MANIFEST_BYTES = 10 * 1024 * 1024;

function hasUsualFolder(path: string): boolean {
  return USUAL_FOLDER.test(posix.dirname(posix.normalize(path)));
}

/** Whether kubelet would try to start a file at this path. Only an unusual folder costs a request. */
async function isWatched(host: Observer, path: string): Promise<boolean> {
  if (hasUsualFolder(path)) return true;
  const { stdout } = await host.query(sh`grep -h '^staticPodPath:' ${KUBELET_CONFIGURATIONS}`);
  const folders = stdout.toString().matchAll(/^staticPodPath:\s*["']?([^"'\r\n]*?)\/?["']?\s*$/gm);
  return [...folders].some(([, folder]) => folder === posix.dirname(posix.normalize(path)));
}

function mayBeManifest(path: string, content: Content): boolean {
  if (posix.basename(path).startsWith('.') || sizeOf(content) > MAX_MANIFEST_BYTES) return false;
  return hasUsualFolder(path) || (Buffer.isBuffer(content) && LOOKS_LIKE_POD.test(content.toString()));
}

/** kubelet stops a static pod whose manifest it cannot read, and that pod may be the API server. */
export async function refuseBrokenManifest(host: Observer, state: PathState, content: Content): Promise<void> {
  if (!mayBeManifest(state.absolutePath, content)) return;
  const text = (await bytesOf(host, content)).toString();
  try {
    parseYamlDocuments(text);
  } catch (error) {
    if (!(await isWatched(host, state.absolutePath))) return;
    const line = error instanceof UserError && error.position ? ` (line ${error.position.line})` : '';
    throw new UserError(
      `${state.path} is in kubelet's manifest folder and its new content is not valid YAML${line}: ${messageOf(error)}`,
      { hint: 'The file was left as it was. A template tag that ends a line swallows the line break after it.' },
    );
  }
}

/** Ansible's name for a backup. In kubelet's folder it starts with a dot, or the old pod would be started too. */
export async function backupName(host: Observer, { absolutePath }: PathState): Promise<string> {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
  const dot = (await isWatched(host, absolutePath)) ? '.' : '';
  const stamp = `${process.pid}${local.slice(20, 23)}.${local.slice(0, 19).replace('T', '@')}~`;
  return posix.join(posix.dirname(absolutePath), `${dot}${posix.basename(absolutePath)}.${stamp}`);
}
