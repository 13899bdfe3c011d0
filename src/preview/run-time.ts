import type { Run } from '../engine/run.ts';
import type { Variables } from '../engine/variables.ts';
import { type Position, UserError } from '../errors.ts';
import { entriesAt } from '../playbook/keywords.ts';
import type { Task } from '../playbook/model.ts';
import { argumentsOf, withoutBuiltinPrefix } from '../playbook/task-parser.ts';
import { type DataMap, dig, positionOf, writtenText } from '../values/data.ts';
import { str } from '../values/python.ts';
import type { Gap, Place } from './places.ts';

/** Where a run gives a variable a value, which a preview therefore lacks. */
export interface Setter {
  readonly name: string;
  readonly by: 'set_fact' | 'register' | 'include_vars' | 'vars_prompt';
  readonly position: Position | undefined;
}

/** Names under `ansible_` that users and runs set, and no host reports. */
const NOT_A_FACT =
  /^ansible_(become|ssh_(?!host_key_)|sudo|shell|play|role|loop|parent|failed|collection|search|index_var|(connection|host|port|user|password|managed|limit|private_key_file|\w+_interpreter)$)/;

/** Whether the name stands for a fact of which nothing is cached. */
export function isMissingFact(name: string, { scope }: Variables): boolean {
  const data = scope.lookup(name);
  if (name === 'ansible_facts') return !(data instanceof Map && data.size > 0);
  return data === undefined && name.startsWith('ansible_') && !NOT_A_FACT.test(name);
}

function keysOf(values: DataMap, by: Setter['by']): Setter[] {
  return [...values.keys()].map((key) => ({ name: String(key), by, position: positionOf(values, key) }));
}

async function includedVariables(run: Run, task: Task, { templar }: Variables): Promise<Setter[]> {
  const { named } = argumentsOf(task, { freeForm: 'file' });
  const text = async (key: string): Promise<string> => str(await templar.render(named.get(key) ?? '')).trim();
  if (named.has('name')) return [{ name: await text('name'), by: 'include_vars', position: task.position }];
  if (!named.has('file')) throw new UserError('it reads a folder');
  return keysOf(
    await run.setup.files.loadVariables(await templar.requireFile('vars', await text('file'))),
    'include_vars',
  );
}

async function settersOfTask(run: Run, task: Task, variables: Variables): Promise<Setter[]> {
  const action = withoutBuiltinPrefix(task.action);
  if (action === 'set_fact') return keysOf(argumentsOf(task, {}).named, 'set_fact');
  return action === 'include_vars' ? includedVariables(run, task, variables) : [];
}

/** Every variable that these places would set when run. */
export async function settersOf(run: Run, places: readonly Place[]): Promise<{ setters: Setter[]; gaps: Gap[] }> {
  const setters: Setter[] = [];
  const gaps: Gap[] = [];
  for (const { task, play, variables } of places) {
    if (!task || !play) continue;
    for (const { data, position } of task === play.gatherFacts ? entriesAt(play.written, 'vars_prompt') : [])
      setters.push({ name: writtenText(dig(data, 'name')) ?? '', by: 'vars_prompt', position });
    const name = writtenText(task.written.get('register'));
    if (name) setters.push({ name, by: 'register', position: positionOf(task.written, 'register') });
    try {
      setters.push(...(await settersOfTask(run, task, variables)));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      gaps.push({ message: `What this ${task.action} sets is not known: ${error.message}`, position: task.position });
    }
  }
  // Nothing that a run sets beats `-e`.
  const counts = ({ name }: Setter): boolean => !run.setup.extraVariables.some(({ values }) => values.has(name));
  return {
    setters: [...new Map(setters.filter(counts).map((setter) => [JSON.stringify(setter), setter])).values()],
    gaps,
  };
}
