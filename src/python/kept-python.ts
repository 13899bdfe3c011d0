import { posix } from 'node:path';
import type { CommandOutput } from '../host/contract.ts';
import { exporting, hostLibrary } from '../host/shell.ts';
import { MAX_CAPTURED_BYTES } from '../transport/protocol.ts';
import { lines, ShellLibrary, sh } from '../transport/script.ts';
import { type FolderScript, isRefusal } from './host-folder.ts';
import { hostProgram } from './host-programs.ts';
import { fingerprint, type PythonCall } from './module-call.ts';

const library = new ShellLibrary('python/kept-python.sh', [hostLibrary]);

const OUTDATED = 'deployctl: the kept Python is out of date';
const UNABLE = 'deployctl: this Python cannot be kept';

/** For each shell. A loop may give each item an environment of its own. */
const MAX_INTERPRETERS = 4;
/** A second try may come to another shell, whose interpreter is out of date too. */
const MAX_TRIES = 4;
/** bash reads a script byte by byte, so a longer call goes as its input. */
const MAX_SHORT_CALL = 16_384;

type Environment = Readonly<Record<string, string>>;

/**
 * The interpreters that one user's shells keep on a host. Each serves one command and one `environment`, since Python
 * and what it imports may read any variable as they start.
 */
export class KeptPythons {
  /** By key, the most recently used last. */
  private readonly slots = new Map<string, number>();
  private readonly unable = new Set<string>();

  /** Nothing if the module has not run, and needs a process of its own. */
  async run(
    call: PythonCall,
    environment: Environment,
    send: (work: FolderScript) => Promise<CommandOutput>,
  ): Promise<CommandOutput | undefined> {
    const key = fingerprint(JSON.stringify([call.python, environment]));
    for (let tries = 0; tries < MAX_TRIES && !this.unable.has(key); tries++) {
      const output = await send(keptWork(call, environment, key, this.slotFor(key)));
      if (isRefusal(output, UNABLE)) this.unable.add(key);
      else if (!isRefusal(output, OUTDATED)) return output;
    }
    return undefined;
  }

  private slotFor(key: string): number {
    const [oldest = key] = this.slots.keys();
    const giver = this.slots.has(key) || this.slots.size < MAX_INTERPRETERS ? key : oldest;
    const slot = this.slots.get(giver) ?? this.slots.size;
    this.slots.delete(giver);
    this.slots.set(key, slot);
    return slot;
  }
}

function keptWork(
  { python, name, json }: PythonCall,
  environment: Environment,
  key: string,
  slot: number,
): FolderScript {
  const [first = '', second = first] = python;
  const program = posix.basename(first) === 'env' && python.length === 2 ? second : first;
  const place: FolderScript['script'] = (folder) => sh`${folder}/.python.$$.${slot}`;
  const call = `${key}\n${name}\n${json}\n`;
  const isShort = call.length <= MAX_SHORT_CALL;
  return {
    prelude(folder) {
      const start = lines([exporting(environment), hostProgram(python, 'keeper', folder, MAX_CAPTURED_BYTES)]);
      return library.call('dc_python_keep', place(folder), start.code);
    },
    script: (folder) => library.call('dc_python_call', place(folder), program, OUTDATED, UNABLE, isShort ? call : []),
    stdin: isShort ? undefined : Buffer.from(call),
    wellBehaved: true,
  };
}
