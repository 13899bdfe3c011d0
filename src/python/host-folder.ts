import pLimit from 'p-limit';
import type { CommandOutput, Host } from '../host/contract.ts';
import { createHost } from '../host/host.ts';
import { HostError } from '../host/shell.ts';
import { quote, sh } from '../transport/quote.ts';

/** Shell code that finds the folder in `$_dir`, with its input. */
export interface FolderScript {
  readonly script: string;
  readonly stdin: Buffer;
}

/** Code that has to be on the host before a module can run. */
export interface Delivery {
  /** Texts by path. */
  readonly files: ReadonlyMap<string, string>;
  /** Writes those of the files that the host does not have yet. */
  send(paths: readonly string[]): FolderScript;
}

const GONE = 'deployctl: the module folder is gone';

// The watcher removes the folder once the connection's shell ($$) has ended, in case the run does not get to.
const CREATE = `for _base in "\${TMPDIR:-/tmp}" /var/tmp "$HOME"; do
  _dir=$(mktemp -d "$_base/.deployctl-modules.XXXXXXXXXX") && break
done || exit
$(command -v setsid) /bin/sh -c 'trap : HUP INT TERM; while kill -0 "$1"; do sleep 1; done; rm -rf "$2"' watch $$ "$_dir" </dev/null >/dev/null 2>&1 &
echo "$_dir"`;

/** A private temporary folder of one user on one host, which holds module code for the length of a run. */
export class HostFolder {
  private path: string | undefined;
  private readonly present = new Map<string, string>();
  private readonly oneAtATime = pLimit(1);
  private readonly plainHost: Host;

  constructor({ access: { connection, become } }: Host) {
    this.plainHost = createHost({ connection, become, environment: {} });
  }

  /** Runs a script once the delivery is in the folder. A folder that went away, as in a reboot, is filled again. */
  async run(host: Host, delivery: Delivery, work: FolderScript): Promise<CommandOutput> {
    const output = await this.runOnce(host, delivery, work);
    return isGone(output) ? this.runOnce(host, delivery, work) : output;
  }

  async remove(): Promise<void> {
    if (this.path !== undefined) await this.plainHost.runScript(sh`rm -rf -- ${this.path}`);
  }

  /** Makes sure that the delivery is on the host, and returns shell code that sets `$_dir`. */
  private async prepare(host: Host, delivery: Delivery): Promise<string> {
    const paths = [...delivery.files].filter(([path, text]) => this.present.get(path) !== text).map(([path]) => path);
    if (this.path !== undefined && paths.length === 0) return this.path;
    const { script, stdin } = delivery.send(paths);
    const output = await host.runScript(`${this.path ? enter(this.path) : CREATE}\n${script}`, { stdin });
    if (isGone(output)) {
      this.forget(this.path);
      return this.prepare(host, delivery);
    }
    this.path ??= /^\/.*/.exec(output.stdout)?.[0];
    if (output.status !== 0 || this.path === undefined) throw new HostError("copy the module's code", output);
    for (const path of paths) this.present.set(path, delivery.files.get(path) ?? '');
    return this.path;
  }

  private async runOnce(host: Host, delivery: Delivery, { script, stdin }: FolderScript): Promise<CommandOutput> {
    const path = await this.oneAtATime(() => this.prepare(host, delivery));
    const output = await host.runScript(`${enter(path)}\n${script}`, { stdin, keepPath: true });
    if (isGone(output)) this.forget(path);
    return output;
  }

  private forget(path: string | undefined): void {
    if (path !== this.path) return;
    this.path = undefined;
    this.present.clear();
  }
}

/** Once the folder is gone another user could make one of that name, so its owner is checked every time. */
function enter(path: string): string {
  return `_dir=${quote(path)}; [ ! -L "$_dir" ] && [ -O "$_dir" ] || { printf %s ${quote(GONE)} >&2; exit 1; }`;
}

function isGone({ status, stdout, stderr }: CommandOutput): boolean {
  return status === 1 && stdout === '' && stderr === GONE;
}
