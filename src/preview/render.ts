import { resolve, sep } from 'node:path';
import { statPathSync } from '../controller/blocking.ts';
import { flatMapInOrder } from '../engine/promises.ts';
import type { RenderWatcher } from '../engine/variables.ts';
import { UserError, unlessUsersFault } from '../errors.ts';
import { renderTemplateFile } from '../modules/files/template.ts';
import { nativeName } from '../modules/registry.ts';
import { argumentsOf } from '../playbook/task-parser.ts';
import type { Data, DataMap } from '../values/data.ts';
import { str } from '../values/python.ts';
import { type Dict, OMIT, type Value } from '../values/value.ts';
import type { Place } from './places.ts';

/** The parameters of `template` that have a say in the bytes. */
const SHAPING = /^(dest|[lt]\w+_blocks|newline_sequence|output_encoding|\w+_(start|end)_string)$/;

/** A template, and the place whose variables it is rendered with. */
export interface TemplateUse {
  readonly path: string;
  readonly place: Place;
  /** Of the task that renders it, if one was found. */
  readonly args: DataMap | undefined;
}

/** What needs a loop's item or a fact cannot be rendered beforehand. */
async function renderIfPossible(data: Data | undefined, { variables }: Place): Promise<Value | undefined> {
  try {
    const value = data === undefined ? undefined : await variables.templar.render(data);
    return value === OMIT ? undefined : value;
  } catch (error) {
    return unlessUsersFault(error);
  }
}

async function useByTask(place: Place, path: string): Promise<TemplateUse[]> {
  if (!place.task || nativeName(place.task.action) !== 'ansible.builtin.template') return [];
  const { named } = argumentsOf(place.task, {});
  const source = await renderIfPossible(named.get('src'), place);
  const found = source === undefined ? undefined : await place.variables.templar.findFile('templates', str(source));
  return found && resolve(found) === path ? [{ path, place, args: named }] : [];
}

async function locateTemplate(name: string, places: readonly Place[]): Promise<string> {
  if (statPathSync(name)?.isFile()) return resolve(name);
  const paths = [
    ...new Set(
      await flatMapInOrder(places, async ({ variables }) =>
        [(await variables.templar.findFile('templates', name)) ?? []].flat(),
      ),
    ),
  ];
  if (paths.length === 1 && paths[0]) return resolve(paths[0]);
  if (paths.length > 1)
    throw new UserError(`There are ${paths.length} templates named ${name}.`, {
      hint: `Give one of: ${paths.join(', ')}`,
    });
  throw new UserError(`The template ${name} was not found.`, {
    hint: 'Give its path, or add --playbook to look in the roles.',
  });
}

/** The tasks that render the template or, failing those, the role that holds it, or else the first play. */
export async function usesOf(name: string, places: readonly Place[]): Promise<TemplateUse[]> {
  const path = await locateTemplate(name, places);
  const byTasks = await flatMapInOrder(places, (place) => useByTask(place, path));
  if (byTasks.length > 0) return byTasks;
  const inRole = places.filter(({ task }) => task?.inherited.role && path.startsWith(task.inherited.role.path + sep));
  const place = inRole.find(({ task }) => !task?.written.has('vars')) ?? inRole[0] ?? places[0];
  return place ? [{ path, place, args: undefined }] : [];
}

/** The bytes that the `template` module would write. `watcher` hears of what they depend on. */
export async function renderUse({ path, place, args }: TemplateUse, watcher: RenderWatcher): Promise<Buffer> {
  const given: Dict = new Map([
    ['src', path],
    ['dest', path],
  ]);
  for (const [key, data] of args ?? []) {
    const value = SHAPING.test(String(key)) ? await renderIfPossible(data, place) : undefined;
    if (value !== undefined) given.set(key, value);
  }
  return renderTemplateFile(path, given, place.variables.watchedBy(watcher).templar);
}
