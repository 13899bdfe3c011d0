import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { ParseError, UserError } from '../errors.ts';
import type { Collections } from '../playbook/collections.ts';
import { dictFromPlain, type PlainObject } from '../values/plain.ts';
import { str } from '../values/python.ts';
import type { Dict, Value } from '../values/value.ts';
import { compareVersions } from '../values/versions.ts';
import { ForkedHelper } from './forked-helper.ts';
import { type AnsibleInstallation, requireAnsible } from './installation.ts';
import { type Answerer, HelperPool, HelperProcess } from './plugins-process.ts';

/** A socket's whole path may have about a hundred bytes. */
const MAX_SOCKET_FOLDER_LENGTH = 60;
const WARNING = /^\[WARNING\]: (.*(?:\n(?!\[).+)*)\n?/gm;

/** A plugin that is there, and cannot run. */
export class PluginRefusal extends ParseError {}

export function requireAnsibleForPlugin(ansible: AnsibleInstallation | undefined, plugin: string): AnsibleInstallation {
  return requireAnsible(ansible, plugin, PluginRefusal);
}

/** Tells Ansible's warnings from the rest of what a plugin has printed. */
export function printedBy(reply: Dict): { readonly warnings: string[]; readonly rest: string } {
  const printed = str(reply.get('printed') ?? '');
  const warnings = [...printed.matchAll(WARNING)].map(([, warning = '']) => warning);
  return { warnings, rest: printed.replace(WARNING, '').trim() };
}

/** The user's own Ansible, as a place to run plugins. Nothing is started before the first request. */
export class PythonHelper {
  private readonly pool = new HelperPool(
    () => this.createProcess(),
    async (helper) => this.resultOf(await helper.converse(dictFromPlain({ do: 'loading.start' }))),
  );

  constructor(
    private readonly collections: Pick<Collections, 'roots'>,
    readonly ansible: AnsibleInstallation | undefined,
    private readonly warn: (message: string) => void,
  ) {}

  /** Before ansible-core 2.19, any text is a template unless it is marked. */
  get trustsUnmarkedText(): boolean {
    return compareVersions(this.ansible?.version ?? '', '2.19') < 0;
  }

  /** `do` names a function of `deployctl_helper`. */
  async request(details: PlainObject, signal = new AbortController().signal, answer?: Answerer): Promise<Value> {
    // The pool starts its processes in the background, where a throw would end deployctl.
    requireAnsible(this.ansible, 'A Python plugin');
    return this.resultOf(await this.pool.converse(dictFromPlain(details), signal, answer));
  }

  /** A copy of a helper that does one piece of work, for as long as that takes. */
  async fork(details: PlainObject, signal?: AbortSignal): Promise<ForkedHelper> {
    const parent = tmpdir().length > MAX_SOCKET_FOLDER_LENGTH ? '/tmp' : tmpdir();
    const folder = await mkdtemp(join(parent, 'deployctl-'));
    const forkTo = join(folder, 'socket');
    const server = createServer();
    const connected = new Promise<Socket>((resolve) => server.once('connection', resolve));
    try {
      await once(server.listen(forkTo), 'listening');
      const pid = await this.request({ ...details, forkTo }, signal);
      return new ForkedHelper(Number(pid), await connected);
    } catch (error) {
      void connected.then((socket) => socket.destroy());
      throw error;
    } finally {
      server.close();
      await rm(folder, { recursive: true, force: true });
    }
  }

  close(): void {
    this.pool.close();
  }

  private resultOf(reply: Dict): Value {
    for (const warning of printedBy(reply).warnings) this.warn(warning);
    if (reply.has('error')) throw new UserError(str(reply.get('error') ?? ''));
    return reply.get('result') ?? null;
  }

  private createProcess(): HelperProcess {
    const { python } = this.ansible as AnsibleInstallation;
    return new HelperProcess(python, {
      ANSIBLE_COLLECTIONS_PATH: this.collections.roots().map(dirname).join(delimiter),
      ANSIBLE_DEPRECATION_WARNINGS: '0',
      ANSIBLE_NOCOLOR: '1',
      ANSIBLE_FORCE_COLOR: '0',
      ANSIBLE_NOCOWS: '1',
      // What plugins print reaches the log through deployctl, once it is masked.
      ANSIBLE_LOG_PATH: '/dev/null',
      // Without it, an older Ansible would hand the result back as text.
      ...(this.trustsUnmarkedText && { ANSIBLE_JINJA2_NATIVE: '1' }),
    });
  }
}
