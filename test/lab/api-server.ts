import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { stringify } from 'yaml';
import type { Host } from './host.ts';
import { killProcess, readPid, runWithInput, type Sandbox, system } from './sandbox.ts';
import { requireProgram } from './tools.ts';
import { waitFor } from './wait.ts';

const PORT = 6443;
const START_SECONDS = 240;

export interface ApiResponse {
  status: number;
  /** Parsed, if it is JSON. */
  body: ReturnType<typeof JSON.parse>;
}

/** A real etcd and kube-apiserver. No controller runs: no pod starts, and a deleted Namespace stays Terminating. */
export class ApiServer {
  readonly url: string;
  /** An administrator's, with the certificates inline, valid on the machine and on every host. */
  readonly kubeconfigFile: string;
  /** Holds ca.crt and ca.key, admin.crt and admin.key, and the servers' logs. */
  readonly folder: string;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly address: string,
  ) {
    this.url = `https://${address}:${PORT}`;
    this.folder = join(sandbox.folder, 'api');
    this.kubeconfigFile = join(this.folder, 'kubeconfig');
  }

  get kubeconfig(): string {
    return this.read('kubeconfig');
  }

  get exists(): boolean {
    return existsSync(this.kubeconfigFile);
  }

  async create(flags: string[] = []): Promise<void> {
    mkdirSync(this.folder);
    writeFileSync(join(this.folder, 'flags.json'), JSON.stringify(flags));
    await this.startProgram('etcd', [`--data-dir=${join(this.folder, 'etcd')}`, '--unsafe-no-fsync']);
    await this.createCredentials();
    await this.start();
  }

  /** Starts a stopped API server, with the objects it had, and waits until it is ready. */
  async start(): Promise<void> {
    const file = (name: string): string => join(this.folder, name);
    const pid = await this.startProgram('kube-apiserver', [
      '--etcd-servers=http://127.0.0.1:2379',
      `--advertise-address=${this.address}`,
      `--secure-port=${PORT}`,
      `--tls-cert-file=${file('server.crt')}`,
      `--tls-private-key-file=${file('server.key')}`,
      `--client-ca-file=${file('ca.crt')}`,
      `--service-account-key-file=${file('server.crt')}`,
      `--service-account-signing-key-file=${file('server.key')}`,
      `--service-account-issuer=${this.url}`,
      '--service-cluster-ip-range=10.96.0.0/16',
      '--authorization-mode=RBAC',
      '--allow-privileged',
      // No controller makes the default ServiceAccount that this plugin demands of every pod.
      '--disable-admission-plugins=ServiceAccount',
      ...JSON.parse(this.read('flags.json')),
    ]);
    const isReady = async (): Promise<boolean> => {
      if (!existsSync(`/proc/${pid}`)) throw new Error(this.read('kube-apiserver.log').slice(-2000));
      return (await this.answers('/readyz')) && this.answers('/api/v1/namespaces/default');
    };
    await waitFor('the API server', isReady, { seconds: START_SECONDS, intervalMs: 200 });
  }

  /** Kills the API server and leaves etcd running. */
  async stop(): Promise<void> {
    const pidFile = join(this.folder, 'kube-apiserver.pid');
    const pid = readPid(pidFile);
    if (!pid) return;
    killProcess(pid);
    rmSync(pidFile);
    await waitFor('the API server to stop', () => !existsSync(`/proc/${pid}`));
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  async installKubeconfig(host: Host, path = '/root/.kube/config'): Promise<void> {
    await host.write(path, this.kubeconfig, 0o600);
  }

  /** One request as the administrator. A PATCH is a merge patch. */
  request(method: string, path: string, body?: unknown): Promise<ApiResponse> {
    const options = {
      method,
      agent: false,
      headers: { 'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json' },
      ca: this.read('ca.crt'),
      cert: this.read('admin.crt'),
      key: this.read('admin.key'),
    };
    return new Promise((resolve, reject) => {
      const outgoing = request(this.url + path, options, (response) => {
        const isJson = response.headers['content-type']?.includes('json');
        text(response)
          .then((content) => ({ status: response.statusCode ?? 0, body: isJson ? JSON.parse(content) : content }))
          .then(resolve, reject);
      });
      outgoing.on('error', reject).end(JSON.stringify(body));
    });
  }

  /** The object at `path`, or undefined if there is none. */
  async get(path: string): Promise<ApiResponse['body']> {
    const { status, body } = await this.request('GET', path);
    if (status !== 200 && status !== 404) throw new Error(`GET ${path} gave ${status}: ${JSON.stringify(body)}`);
    return status === 200 ? body : undefined;
  }

  async kubectl(args: string[], input = ''): Promise<string> {
    const flags = [`--kubeconfig=${this.kubeconfigFile}`, `--cache-dir=${join(this.folder, 'cache')}`];
    return (await runWithInput([requireProgram('kubectl'), ...flags, ...args], input)).stdout;
  }

  private answers(path: string): Promise<boolean> {
    return this.request('GET', path).then(
      ({ status }) => status === 200,
      () => false,
    );
  }

  private read(name: string): string {
    return readFileSync(join(this.folder, name), 'utf8');
  }

  private async startProgram(name: string, flags: string[]): Promise<number> {
    const pidFile = join(this.folder, `${name}.pid`);
    const notePid = 'read -r pid _ </proc/self/stat; echo "$pid" >"$0"; exec "$@"';
    const command = ['sh', '-c', notePid, pidFile, requireProgram(name), ...flags];
    await this.sandbox.startDaemon(command, join(this.folder, `${name}.log`));
    return waitFor(`${name} to start`, () => readPid(pidFile));
  }

  private async createCredentials(): Promise<void> {
    const issue = (name: string, subject: string, flags: string[]) =>
      system({ cwd: this.folder })`openssl req -x509 -days 30 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 \
        -keyout ${name}.key -out ${name}.crt -subj ${subject} ${flags}`;
    const signed = ['-CA', 'ca.crt', '-CAkey', 'ca.key', '-addext', 'basicConstraints=CA:FALSE'];
    const names = `subjectAltName=IP:${this.address},IP:127.0.0.1,DNS:localhost,DNS:kubernetes`;
    await issue('ca', '/CN=lab', []);
    await issue('server', '/CN=kube-apiserver', [...signed, '-addext', names]);
    await issue('admin', '/O=system:masters/CN=admin', signed);

    const data = (name: string): string => Buffer.from(this.read(name)).toString('base64');
    const user = { 'client-certificate-data': data('admin.crt'), 'client-key-data': data('admin.key') };
    const kubeconfig = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'lab', cluster: { server: this.url, 'certificate-authority-data': data('ca.crt') } }],
      users: [{ name: 'admin', user }],
      contexts: [{ name: 'lab', context: { cluster: 'lab', user: 'admin' } }],
      'current-context': 'lab',
    };
    writeFileSync(this.kubeconfigFile, stringify(kubeconfig), { mode: 0o600 });
  }
}
