import { randomUUID } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { pathExists } from '../../controller/files.ts';
import { type KubectlTarget, UnreachableError } from '../contract.ts';
import type { ProcessChannel } from '../process-channel.ts';
import { ExecLink } from './exec-link.ts';

/** A container of a pod. */
export class KubectlLink extends ExecLink<KubectlTarget> {
  protected async enter(words: readonly string[]): Promise<ProcessChannel> {
    const { kubeconfig, kubeconfigText, token, username, password } = this.target;
    // Among the files of KUBECONFIG, kubectl passes over one that is missing.
    if (kubeconfig && !(await pathExists(kubeconfig))) {
      throw new UnreachableError(`The kubeconfig ${kubeconfig} does not exist.`);
    }
    const hasCredentials = Boolean(token || username || password);
    if (!hasCredentials && !kubeconfigText) return this.exec(words, kubeconfig ? [`--kubeconfig=${kubeconfig}`] : []);

    // Secrets go in private files, which last until kubectl has read them.
    const folder = await mkdtemp(join(tmpdir(), 'deployctl-kubectl-'));
    const discard = () => rm(folder, { recursive: true, force: true });
    const write = async (name: string, text: string) => {
      await writeFile(join(folder, name), text, { mode: 0o600 });
      return join(folder, name);
    };
    try {
      const name = `deployctl-${randomUUID()}`;
      const users = [{ name, user: { token, username, password } }];
      const files = [
        await write('user', JSON.stringify({ apiVersion: 'v1', kind: 'Config', users })),
        kubeconfigText ? await write('config', kubeconfigText) : kubeconfig || this.usualKubeconfig(),
      ];
      const channel = this.exec(words, hasCredentials ? [`--user=${name}`] : [], { KUBECONFIG: files.join(delimiter) });
      channel.stdout.once('data', discard);
      channel.ended.then(discard);
      return channel;
    } catch (error) {
      await discard();
      throw error;
    }
  }

  private usualKubeconfig(): string {
    const { KUBECONFIG, HOME } = { ...process.env, ...Object.fromEntries(this.target.programEnvironment) };
    return KUBECONFIG || join(HOME ?? homedir(), '.kube/config');
  }

  private exec(
    words: readonly string[],
    access: readonly string[],
    environment: NodeJS.ProcessEnv = {},
  ): ProcessChannel {
    const { address, container, context, namespace, server, programArguments, programEnvironment } = this.target;
    const flags = (values: Record<string, string>) =>
      Object.entries(values).flatMap(([flag, value]) => (value ? [`--${flag}=${value}`] : []));
    return this.spawn(
      [
        ...['exec', '--stdin', ...access, ...flags({ context, namespace, server, container })],
        ...[...programArguments, `pod/${address}`, '--', ...words],
      ],
      { ...Object.fromEntries(programEnvironment), ...environment },
    );
  }
}
