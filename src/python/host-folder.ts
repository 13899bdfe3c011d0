import pLimit from 'p-limit';
import type { CommandOutput, Host, HostAccess } from '../host/contract.ts';
import { createHost } from '../host/host.ts';
import { HostError } from '../host/shell.ts';
import { sh } from '../transport/quote.ts';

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
echo "$$ $_dir"`;

/** A host that has been lost must not hold up the end of the run. */
const REMOVAL_TIMEOUT_MS = 5000;

interface Place {
  readonly path: string;
  /** The process id of the shell that the folder lives as long as. */
  readonly shell: string;
}

/** A private temporary folder of one user on one host, which holds module code for the length of a run. */
export class HostFolder {
  private place: Place | undefined;
  private readonly present = new Map<string, string>();
  private readonly oneAtATime = pLimit(1);

  constructor(private readonly access: Pick<HostAccess, 'connection' | 'become'>) {}

  /** Runs a script once the delivery is in the folder. A folder that went away, as in a reboot, is made again. */
  async run(host: Host, delivery: Delivery, work: FolderScript): Promise<CommandOutput> {
    const output = await this.runOnce(host, delivery, work);
    return isGone(output) ? this.runOnce(host, delivery, work) : output;
  }

  async remove(): Promise<void> {
    if (!this.place) return;
    const { connection, become } = this.access;
    const host = createHost({ connection, become, environment: {}, signal: AbortSignal.timeout(REMOVAL_TIMEOUT_MS) });
    await host.runScript(`${enter(this.place)}\nrm -rf "$_dir"`);
  }

  private async prepare(host: Host, delivery: Delivery): Promise<Place> {
    const missing = [...delivery.files].filter(([path, text]) => this.present.get(path) !== text);
    const known = this.place;
    if (known && missing.length === 0) return known;
    const { script, stdin } = delivery.send(missing.map(([path]) => path));
    const output = await host.runScript(`${known ? enter(known) : CREATE}\n${script}`, { stdin });
    if (known && isGone(output)) {
      this.forget(known);
      return this.prepare(host, delivery);
    }
    const [, shell, path] = /^(\d+) (.+)/.exec(output.stdout) ?? [];
    this.place = known ?? (shell && path ? { shell, path } : undefined);
    if (output.status !== 0 || !this.place) throw new HostError("copy the module's code", output);
    for (const [name, text] of missing) this.present.set(name, text);
    return this.place;
  }

  private async runOnce(host: Host, delivery: Delivery, { script, stdin }: FolderScript): Promise<CommandOutput> {
    const place = await this.oneAtATime(() => this.prepare(host, delivery));
    const output = await host.runScript(`${enter(place)}\n${script}`, { stdin, keepPath: true });
    if (isGone(output)) await this.oneAtATime(() => this.forget(place));
    return output;
  }

  private forget(place: Place): void {
    if (place !== this.place) return;
    this.place = undefined;
    this.present.clear();
  }
}

/**
 * Sets `$_dir`, or reports the folder as gone. Another user could have made one of that name since, so its owner is
 * checked every time; and one whose shell has ended is about to be removed by its watcher.
 */
function enter({ path, shell }: Place): string {
  return sh`_dir=${path}; _gone() { printf %s ${GONE} >&2; exit 1; }
[ ! -L "$_dir" ] && [ -O "$_dir" ] || _gone
kill -0 ${shell} 2>/dev/null || { rm -rf "$_dir" 2>/dev/null; _gone; }`;
}

function isGone({ status, stdout, stderr }: CommandOutput): boolean {
  return status === 1 && stdout === '' && stderr === GONE;
}
