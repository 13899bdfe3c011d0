import { commandLine } from '../transport/quote.ts';
import { currentBatch } from './batch.ts';
import type { CommandOutput, Host, HostAccess, RunOptions } from './contract.ts';
import { expandingWord, exportLines, HostError, SYSTEM_PATH, textOutput } from './shell.ts';

export function createHost(access: HostAccess): Host {
  const runScript = async (code: string, options: RunOptions = {}): Promise<CommandOutput> => {
    const script = [
      ...exportLines({ ...access.environment, ...options.environment }),
      ...(options.keepPath ? [] : [SYSTEM_PATH]),
      ...(options.cwd === undefined ? [] : [`CDPATH= cd -- ${expandingWord(options.cwd)} || exit`]),
      code,
    ].join('\n');
    const { stdin, stdout } = options;
    const request = { script, stdin, stdout, signal: access.signal, onOutput: stdout ? undefined : access.onOutput };
    return textOutput(await access.connection.request(request, access.become));
  };

  return {
    access,
    observe: (path, options) => currentBatch(access).observe({ path, ...options }),
    query: (script) => currentBatch(access).query(script),
    run: (argv, options) => runScript(`exec ${commandLine(argv)}`, options),
    runScript,
    async download(path, sink) {
      const output = await runScript(`exec cat < ${expandingWord(path)}`, { stdout: sink });
      if (output.status !== 0) throw new HostError(`read ${path}`, output);
    },
    dial: (address, port) => access.connection.dial(address, port),
  };
}
