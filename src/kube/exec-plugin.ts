import { UserError } from '../errors.ts';
import { dumpJson, parseJson } from '../formats/json.ts';
import type { Observer } from '../host/contract.ts';
import type { Dict } from '../values/value.ts';
import { at, dictAt, listAt, textAt } from './fields.ts';
import { resolvePath, type Section } from './kubeconfig.ts';

export interface IssuedCredential {
  readonly token?: string;
  readonly cert?: string;
  readonly key?: string;
  /** Milliseconds since the epoch; NaN if the plugin gave no expiry. */
  readonly expires: number;
}

/** A credential is used again only if it will outlast a long task. */
const REUSE_MARGIN_MS = 10 * 60_000;

const issuedOn = new WeakMap<object, Map<string, IssuedCredential>>();

/** Runs a kubeconfig user's credential plugin on the host. */
export async function runExecPlugin(
  host: Observer,
  user: Section,
  cluster: { readonly server: string; readonly ca?: string },
): Promise<IssuedCredential> {
  const { connectionKey, become, environment } = host;
  const exec = dictAt(user.settings, 'exec');
  const issued = issuedOn.get(connectionKey) ?? new Map<string, IssuedCredential>();
  issuedOn.set(connectionKey, issued);
  const key = JSON.stringify([dumpJson(exec), user.folder, cluster.server, become?.user, environment]);
  const known = issued.get(key);
  if (known && known.expires > Date.now() + REUSE_MARGIN_MS) return known;

  const command = textAt(exec, 'command') ?? '';
  const program = command.includes('/') ? resolvePath(user, command) : command;
  const output = await host.probe([program, ...listAt(exec, 'args').map(String)], {
    environment: pluginEnvironment(exec, cluster),
  });
  if (output.status !== 0) {
    throw new UserError(`The credential plugin ${command} exited with ${output.status}: ${output.stderr.trim()}`, {
      hint: textAt(exec, 'installHint'),
    });
  }
  const credential = readCredential(command, output.stdout);
  issued.set(key, credential);
  return credential;
}

function pluginEnvironment(exec: Dict, { server, ca }: { server: string; ca?: string }): Record<string, string> {
  const cluster = { server, 'certificate-authority-data': ca && Buffer.from(ca).toString('base64') };
  const request = {
    apiVersion: textAt(exec, 'apiVersion'),
    kind: 'ExecCredential',
    spec: { interactive: false, cluster: at(exec, 'provideClusterInfo') === true ? cluster : undefined },
  };
  return {
    ...Object.fromEntries(listAt(exec, 'env').map((entry) => [textAt(entry, 'name'), textAt(entry, 'value') ?? ''])),
    KUBERNETES_EXEC_INFO: JSON.stringify(request),
  };
}

function readCredential(command: string, output: string): IssuedCredential {
  const refusal = new UserError(`The credential plugin ${command} printed no ExecCredential with a token or key.`);
  let status: Dict;
  try {
    status = dictAt(parseJson(output), 'status');
  } catch {
    throw refusal;
  }
  const [token, key] = [textAt(status, 'token'), textAt(status, 'clientKeyData')];
  if (!token && !key) throw refusal;
  const expires = Date.parse(textAt(status, 'expirationTimestamp') ?? '');
  return { token, key, cert: textAt(status, 'clientCertificateData'), expires };
}
