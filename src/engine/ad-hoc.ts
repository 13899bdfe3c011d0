import type { UserError } from '../errors.ts';
import { loadYaml } from '../formats/yaml-load.ts';
import type { Playbook } from '../playbook/model.ts';
import { loadPlay } from '../playbook/play-loader.ts';
import { authored, type Data, type DataMap } from '../values/data.ts';
import { markEntries, WRITTEN } from '../values/origin.ts';
import { checkPlaybooks } from './preflight.ts';
import type { Run } from './run.ts';

/** One task, as the command line gives it. Times are in seconds. */
export interface AdHocTask {
  readonly pattern: string;
  readonly module: string;
  /** A JSON object, or `key=value` and free-form text. */
  readonly args: string;
  readonly folder: string;
  readonly timeout?: number;
  readonly async?: number;
  readonly poll?: number;
}

/** Shell code and templates can start with a brace too. */
function isJsonObject(text: string): boolean {
  try {
    return /^\s*\{/.test(text) && Boolean(JSON.parse(text));
  } catch {
    return false;
  }
}

function mappingOf(entries: Readonly<Record<string, Data | undefined>>): DataMap {
  const given = Object.entries(entries).flatMap(([key, data]) => (data === undefined ? [] : [[key, data] as const]));
  return new Map(given.map(([key, data]) => [key, typeof data === 'number' ? BigInt(data) : data]));
}

/** The playbook of one play that runs the task, checked as any other is. */
export async function loadAdHoc(
  run: Run,
  { pattern, module, args, folder, ...limits }: AdHocTask,
): Promise<Playbook[]> {
  const action = markEntries(
    mappingOf({ module, args: isJsonObject(args) ? loadYaml(args, '--args') : authored(args) }),
    WRITTEN,
  );
  // The tags of the settings are meant for playbooks.
  const play = mappingOf({
    hosts: pattern,
    gather_facts: false,
    tags: ['always'],
    tasks: [mappingOf({ action, ...limits })],
  });
  const findings: UserError[] = [];
  run.plugins.addHome(folder);
  return checkPlaybooks(run, [{ name: module, plays: await loadPlay(play, folder, run.loading, findings) }], findings);
}
