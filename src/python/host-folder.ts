import pLimit from 'p-limit';
import type { CommandOutput, Observer } from '../host/contract.ts';
import { HostError } from '../host/shell.ts';
import { lines, type Script, ShellLibrary, sh, type Word } from '../transport/script.ts';

export const folderLibrary = new ShellLibrary('python/host-folder.sh');

/** A host's `run` or, for a module's own dry run, an observer's `probe`. */
export type Execute = Observer['probe'];

/** A script that uses the folder, with its input. */
export interface FolderScript {
  script(folder: Word): Script;
  readonly stdin?: Buffer;
  /** These two are as in a `Request`. */
  prelude?(folder: Word): Script;
  readonly wellBehaved?: boolean;
}

/** Code that has to be on the host before a module can run. */
export interface Delivery {
  /** Texts by path. */
  readonly files: ReadonlyMap<string, string>;
  /** Writes those of the files that the host does not have yet. */
  send(paths: readonly string[]): Promise<FolderScript>;
}

const GONE = 'deployctl: the module folder is gone';

/** A host that has been lost must not hold up the end of the run. */
const REMOVAL_TIMEOUT_MS = 5000;

interface Place {
  readonly path: string;
  /** The process id of the shell that the folder lives as long as. */
  readonly shell: string;
  /** That of the process which removes the folder if the shell is killed. */
  readonly watcher: string;
}

/** A private temporary folder of one user on one host, which holds module code for the length of a run. */
export class HostFolder {
  private place: Place | undefined;
  private readonly present = new Map<string, string>();
  private readonly oneAtATime = pLimit(1);

  constructor(private readonly host: Observer) {}

  /** Runs a script once the delivery is in the folder. A folder that went away, as in a reboot, is made again. */
  async run(execute: Execute, delivery: Delivery, work: FolderScript): Promise<CommandOutput> {
    const output = await this.runOnce(execute, delivery, work);
    return isGone(output) ? this.runOnce(execute, delivery, work) : output;
  }

  async remove(): Promise<void> {
    if (!this.place) return;
    const host = this.host.with({
      environment: {},
      onOutput: undefined,
      signal: AbortSignal.timeout(REMOVAL_TIMEOUT_MS),
    });
    const { watcher } = this.place;
    await host.probe(inFolder(this.place, (folder) => folderLibrary.call('dc_modules_remove', folder, watcher)));
  }

  private async prepare(execute: Execute, delivery: Delivery): Promise<Place> {
    const missing = [...delivery.files].filter(([path, text]) => this.present.get(path) !== text);
    const known = this.place;
    if (known && missing.length === 0) return known;
    const { script, stdin } = await delivery.send(missing.map(([path]) => path));
    const output = await execute(known ? inFolder(known, script) : inNewFolder(script), { stdin });
    if (known && isGone(output)) {
      this.forget(known);
      return this.prepare(execute, delivery);
    }
    const [, shell, watcher, path] = /^(\d+) (\d+) (.+)/.exec(output.stdout) ?? [];
    this.place = known ?? (shell && watcher && path ? { shell, watcher, path } : undefined);
    if (output.status !== 0 || !this.place) throw new HostError("copy the module's code", output);
    for (const [name, text] of missing) this.present.set(name, text);
    return this.place;
  }

  private async runOnce(execute: Execute, delivery: Delivery, work: FolderScript): Promise<CommandOutput> {
    const { script, stdin, wellBehaved } = work;
    const place = await this.oneAtATime(() => this.prepare(execute, delivery));
    const prelude = preludeIn(place, work);
    const output = await execute(inFolder(place, script), { stdin, prelude, wellBehaved, keepPath: true });
    if (isGone(output)) await this.oneAtATime(() => this.forget(place));
    return output;
  }

  private forget(place: Place): void {
    if (place !== this.place) return;
    this.place = undefined;
    this.present.clear();
  }
}

function inFolder({ path, shell }: Place, script: FolderScript['script']): Script {
  return lines([
    sh`${folderLibrary.call('dc_modules_usable', path, shell)} || { printf %s ${GONE} >&2; exit 1; }`,
    script(path),
  ]);
}

function preludeIn({ path, shell, watcher }: Place, work: FolderScript): Script {
  const leaving = folderLibrary.call('dc_modules_leave', path, watcher);
  return lines([
    sh`[ $$ != ${shell} ] || ${folderLibrary.call('dc_modules_at_exit', leaving.code)}`,
    work.prelude && sh`! ${folderLibrary.call('dc_modules_usable', path, shell)} || ${work.prelude(path)}`,
  ]);
}

/** Prints the ids of the shell and of the watcher, and the folder's path, first. */
function inNewFolder(script: FolderScript['script']): Script {
  const creating = sh`${folderLibrary.call('dc_modules_create')} || exit; printf '%s\n' "$$ $! $_dir"`;
  return lines([creating, script(sh`"$_dir"`)]);
}

/** Whether a script has said, in these words, that it did nothing. */
export function isRefusal({ status, stdout, stderr }: CommandOutput, words: string): boolean {
  return status === 1 && stdout === '' && stderr === words;
}

function isGone(output: CommandOutput): boolean {
  return isRefusal(output, GONE);
}
