import { unlessUsersFault } from '../errors.ts';
import { entriesAt } from '../playbook/keywords.ts';
import { namePrefix, type Task, type Written } from '../playbook/model.ts';
import { asWritten } from '../playbook/written-text.ts';
import { secretThroughout } from '../template/secrecy.ts';
import type { Data, DataMap } from '../values/data.ts';
import { SECRET, setTraced, type Traced, traced, tracedMap, traceEntries } from '../values/origin.ts';
import { dictFromPlain } from '../values/plain.ts';
import { type Dict, OMIT } from '../values/value.ts';
import type { HostTask } from './item.ts';
import type { Outcome } from './outcome.ts';

/** Keywords, with the values that Ansible gives those that are not written. */
const UNWRITTEN: Readonly<Record<string, Data>> = {
  ...{ any_errors_fatal: false, become: false, check_mode: false, diff: false, no_log: false },
  ...{ become_method: 'sudo', async: 0n, delay: 5, poll: 15n, throttle: 0n, timeout: 0n },
  ...{ become_exe: null, become_flags: null, become_user: null, delegate_facts: null, delegate_to: null },
  ...{ ignore_errors: null, ignore_unreachable: null, port: null, register: null, remote_user: null },
  ...{ retries: null, run_once: null },
};

function keywordsOf({ written, inherited, loop }: Task): DataMap {
  const listed = (entries: readonly Written[]): Data[] => entries.map(({ data }) => data);
  const notify = inherited.keywords.get('notify');
  return new Map<string, Data>([
    ...Object.entries(UNWRITTEN).map(
      ([key, otherwise]) => [key, inherited.keywords.get(key)?.data ?? written.get(key) ?? otherwise] as const,
    ),
    ...['changed_when', 'failed_when', 'until'].map((key) => [key, listed(entriesAt(written, key))] as const),
    ['when', listed(inherited.when)],
    ['notify', notify ? [notify.data].flat() : null],
    ['loop', loop?.items.data ?? null],
    ['loop_with', loop?.lookup ?? null],
    ['vars', written.get('vars') ?? new Map()],
  ]);
}

/** The arguments are rendered anew, since a journal does not keep them. One that cannot be stays as written. */
async function argumentsShown({ batch, task, host, action }: HostTask): Promise<Dict> {
  const named = action?.written.named ?? new Map();
  const { templar } = (await batch.run.variables.forTask(batch, task.inherited, host)).harmless();
  const shown = asWritten(named);
  for (const [name, data] of traceEntries(named)) {
    const value: Traced | undefined = await templar.trace(data).catch(unlessUsersFault);
    if (value === OMIT) shown.delete(name);
    else if (value !== undefined) setTraced(shown, name, value);
  }
  return shown;
}

/** `ansible_failed_task`. */
export async function failedTaskVariable(hostTask: HostTask, { noLog }: Outcome): Promise<Dict> {
  const { batch, task, info } = hostTask;
  const name = task.written.has('name') ? info.name.slice(namePrefix(task).length) : '';
  const failed = tracedMap(dictFromPlain({ name, action: task.action, tags: task.inherited.tags }));
  if (batch.run.setup.secrets.maskName(name) !== name) setTraced(failed, 'name', traced(name, SECRET));
  for (const [keyword, value] of traceEntries(asWritten(keywordsOf(task))))
    setTraced(failed, keyword, noLog && ['vars', 'loop'].includes(String(keyword)) ? secretThroughout(value) : value);
  const args = await argumentsShown(hostTask);
  setTraced(failed, 'args', noLog ? secretThroughout(args) : args);
  return failed;
}
