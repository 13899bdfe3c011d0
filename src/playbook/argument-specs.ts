import { firstPath } from '../controller/files.ts';
import { ParseError } from '../errors.ts';
import { didYouMean } from '../suggest.ts';
import { parseBoolean } from '../values/boolean.ts';
import { type Data, type DataMap, positionOf, writtenText } from '../values/data.ts';
import { str } from '../values/python.ts';
import type { UserFiles } from '../vars/files.ts';
import type { RenderEarly } from './inheritance.ts';
import { mappingAt, mappingOf, writtenAt } from './keywords.ts';
import type { Inherited, PlayHeader, Task } from './model.ts';
import { implicitTask } from './task-parser.ts';

export interface Validation {
  /** The spec's key under `argument_specs`. */
  readonly entry: string;
  readonly spec: Data;
  readonly owner: { readonly type: 'role' | 'play'; readonly name: string; readonly path: string };
  /** Checked besides the variables that the spec names. */
  readonly provided: DataMap;
}

/** The task with which a role or a play starts by checking its variables. */
export async function validationTask(validation: Validation, inherited: Inherited, render: RenderEarly): Promise<Task> {
  const { entry, spec, owner, provided } = validation;
  const details = mappingOf({ data: spec, position: undefined }, `The argument spec '${entry}' of ${owner.name}`);
  const summary = writtenText(details.get('short_description'));
  const args = {
    argument_spec: mappingAt(details, 'options'),
    provided_arguments: provided,
    validate_args_context: new Map(Object.entries({ ...owner, argument_spec_name: entry })),
  };
  const task = {
    name: `Validating arguments against arg spec '${entry}'${summary ? ` - ${summary}` : ''}`,
    'ansible.builtin.validate_argument_spec': new Map(Object.entries(args)),
    tags: ['always'],
  };
  return implicitTask(task, positionOf(details), inherited, render);
}

/** What `validate_argspec` asks for: a spec in the playbook's `.meta.yml`, under the given name or else the play's. */
export async function playValidation(
  { written, inherited }: PlayHeader,
  files: UserFiles,
  render: RenderEarly,
): Promise<Task[]> {
  const keyword = writtenAt(written, 'validate_argspec');
  const wanted = keyword && (await render(keyword.data, inherited));
  if (wanted === undefined || parseBoolean(wanted) === false) return [];
  const entry = str(parseBoolean(wanted) ? await render(written.get('name') ?? '', inherited) : wanted);
  const stem = inherited.files.at(-1)?.replace(/\.[^./]*$/, '');
  const candidates = ['yml', 'yaml', 'json'].map((extension) => `${stem}.meta.${extension}`);
  const path = await firstPath(candidates);
  const specs = mappingAt(path ? await files.loadVariables(path) : new Map(), 'argument_specs');
  const spec = specs.get(entry);
  if (!path || !spec) {
    throw new ParseError(`There is no argument spec '${entry}' in ${path ?? candidates[0]}.`, {
      position: keyword?.position,
      hint: didYouMean(entry, [...specs.keys()].map(String)) ?? "Put it under 'argument_specs' there.",
    });
  }
  const owner = { type: 'play', name: entry, path } as const;
  return [await validationTask({ entry, spec, owner, provided: new Map() }, inherited, render)];
}
